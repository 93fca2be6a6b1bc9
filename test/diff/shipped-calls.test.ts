import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cargoToml, cleanEnvironment } from '../support/capture.ts';
import { scratch } from '../support/files.ts';
import { optlens, optlensJson, optlensOutput } from '../support/run.ts';

const library = (attribute) => `pub struct Byte(pub u8);
impl Byte {
    ${attribute}
    pub fn kind(&self) -> u8 {
        if self.0 == 0 {
            0
        } else if self.0.is_ascii_graphic() {
            1
        } else if self.0.is_ascii_whitespace() {
            2
        } else if self.0.is_ascii() {
            3
        } else {
            4
        }
    }
}
#[inline(never)]
pub fn name(byte: &Byte) -> &'static str {
    match byte.kind() { 0 => "null", 1 => "printable", 2 => "blank", 3 => "control", _ => "other" }
}
`;

test('a function that stops being inlined regresses where it is called, and nowhere else', () => {
  const cwd = scratch({
    'Cargo.toml': cargoToml('app', '[workspace]\n'),
    'src/lib.rs': library(''),
    'src/main.rs': `fn main() {
    for byte in std::env::args().flat_map(String::into_bytes) {
        println!("{}", app::name(&app::Byte(byte)));
    }
}
`,
  });
  const options = { cwd, env: cleanEnvironment };
  optlensOutput(['build'], options);
  writeFileSync(join(cwd, 'src/lib.rs'), library('#[inline(never)]'));
  optlensOutput(['build'], options);
  const { regressed } = JSON.parse(optlens(['diff', '--format', 'json'], options).stdout);
  expect(regressed.map(({ line, after }) => [line, after.verdict])).toEqual([[20, 'not-inlined']]);

  const { findings } = optlensJson(['findings', '--all', '--at', 'src/main.rs:3'], options);
  const call = findings.find(({ topic, callee }) => topic === 'call' && callee === 'app::name');
  expect(call).toMatchObject({ verdict: 'not-inlined', advice: [] });
});
