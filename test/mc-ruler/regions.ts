/** The mnemonics between each pair of markers in assembly text, by the region's name. */
export function regionsIn(assembly) {
  const regions = assembly.matchAll(/LLVM-MCA-BEGIN (\w+)\n(.*?)(?:#|\/\/) LLVM-MCA-END/gs);
  return Object.fromEntries(Array.from(regions, ([, name, body]) => [name, body.match(/(?<=^\t)[a-z]\w*/gm) ?? []]));
}
