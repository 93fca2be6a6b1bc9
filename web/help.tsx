import type { VNode } from 'preact';
import { useRef } from 'preact/hooks';
import { useKeys } from './ui/hooks.ts';

const KEYS: [string[], string][] = [
  [['1', '2', '…'], 'Go to that tab'],
  [['/'], 'Search'],
  [['j', 'k'], 'Next or previous row; the arrow keys work too'],
  [['Home', 'End'], 'First or last row'],
  [['Enter'], 'Show the selected row in its source'],
  [['Tab'], 'From a table to its details'],
  [['n', 'p'], 'Next or previous annotated line of the source'],
  [['r'], 'Switch the source between findings and raw remarks'],
  [['a'], 'Show the assembly beside the source'],
  [['g'], 'Go to a line of the source'],
  [['f'], 'Find a source file'],
  [['t'], 'Light or dark'],
  [['Esc'], 'Leave a text box, or close a panel'],
];

export function Help(): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const show = (): void => dialog.current?.showModal();
  useKeys({ '?': show });
  return (
    <>
      <button type="button" class="icon-button" title="Keys (?)" aria-label="Keys" onClick={show}>
        ?
      </button>
      <dialog ref={dialog} aria-label="Keys">
        <h2>Keys</h2>
        <dl class="facts">
          {KEYS.map(([keys, action]) => (
            <>
              <dt>
                {keys.map((key) => (
                  <kbd key={key}>{key}</kbd>
                ))}
              </dt>
              <dd>{action}</dd>
            </>
          ))}
        </dl>
        <form method="dialog">
          <button type="submit">Close</button>
        </form>
      </dialog>
    </>
  );
}
