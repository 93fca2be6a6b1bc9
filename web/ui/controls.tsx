import type { ComponentChildren, VNode } from 'preact';
import { useId, useRef } from 'preact/hooks';
import { compareText, formatCount } from '../../src/analysis/words.ts';
import { currentRoute, isOn, setParams, useRoute } from '../route.ts';
import { useKeys } from './hooks.ts';
import type { Tone } from './parts.tsx';
import { capitalized } from './text.tsx';

/** Sets a filter in the URL. The selected row goes, since it is a place in the old list. */
export const setFilter = (param: string, value: string | null, step?: 'push' | 'replace'): void =>
  setParams({ [param]: value, row: null }, step);

interface SearchProps {
  /** The URL parameter that it edits. */
  param?: string;
  placeholder: string;
  /** The key that focuses it. */
  hotkey?: string | null;
  size?: 'wide' | 'narrow';
  suggestions?: string[];
  /** Takes the place of leaving the box on the down arrow. */
  onKey?(key: string): void;
}

/** A text filter. One run of typing is one step for Back. Leaving the box ends a run, and so does starting to delete. */
export function SearchBox({ param = 'q', placeholder, hotkey = '/', size, suggestions, onKey }: SearchProps): VNode {
  const { params, visit } = useRoute();
  const input = useRef<HTMLInputElement>(null);
  const listId = useId();
  const run = useRef<{ visit: unknown; wasAdding: boolean }>(null);
  function type(text: string): void {
    const isAdding = text.startsWith(params[param] ?? '');
    const goesOn = run.current?.visit === visit && (isAdding || !run.current.wasAdding);
    setFilter(param, text || null, goesOn ? 'replace' : 'push');
    run.current = text ? { visit: currentRoute().visit, wasAdding: isAdding } : null;
  }
  useKeys(hotkey ? { [hotkey]: () => input.current?.select() } : {});
  return (
    <label class={`search ${size ?? ''}`}>
      <input
        ref={input}
        type="text"
        value={params[param] ?? ''}
        placeholder={placeholder}
        aria-label={placeholder}
        spellcheck={false}
        list={suggestions && listId}
        onInput={({ currentTarget }) => type(currentTarget.value)}
        onBlur={() => {
          run.current = null;
        }}
        onKeyDown={({ key, currentTarget }) => {
          onKey?.(key);
          if (key === 'Escape' || key === 'Enter' || (key === 'ArrowDown' && !onKey && !suggestions))
            currentTarget.blur();
        }}
      />
      {hotkey && <kbd>{hotkey}</kbd>}
      {suggestions && (
        <datalist id={listId}>
          {suggestions.map((text) => (
            <option key={text} value={text} />
          ))}
        </datalist>
      )}
    </label>
  );
}

/** How many rows each value of a parameter would give, with the other filters as they are. */
export type Counts = Map<string, number>;

/** Picks one value for a URL parameter, or none. It offers only those that give rows. */
export function Choice(props: { param: string; label: string; counts?: Counts }): VNode {
  const { param, label, counts = new Map<string, number>() } = props;
  const chosen = useRoute().params[param];
  const all = [...new Set([...counts.keys(), ...(chosen === undefined ? [] : [chosen])])].sort(compareText);
  return (
    <select
      aria-label={label}
      class={chosen === undefined ? '' : 'set'}
      disabled={all.length === 0}
      value={chosen === undefined ? -1 : all.indexOf(chosen)}
      onChange={({ currentTarget }) => setFilter(param, all[Number(currentTarget.value)] ?? null)}
      onKeyDown={({ key, currentTarget }) => key === 'Escape' && currentTarget.blur()}
    >
      <option value={-1}>{label}: any</option>
      {all.map((option, i) => (
        <option key={option} value={i}>
          {option || '(none)'} ({formatCount(counts.get(option) ?? 0)})
        </option>
      ))}
    </select>
  );
}

interface ToggleProps {
  isOn: boolean;
  onToggle(): void;
  tone?: Tone;
  title?: string;
  isDisabled?: boolean;
  children: ComponentChildren;
}

export const Toggle = ({ isOn, onToggle, tone, title, isDisabled, children }: ToggleProps): VNode => (
  <button
    type="button"
    class={tone ? `toggle dotted ${tone}` : 'toggle'}
    aria-pressed={isOn}
    title={title}
    disabled={isDisabled}
    onClick={onToggle}
  >
    {children}
  </button>
);

/** A toggle for a URL parameter that is either 1 or absent. */
export function Switch({ param, ...rest }: { param: string } & Pick<ToggleProps, 'title' | 'children'>): VNode {
  const isPressed = isOn(useRoute().params[param]);
  return <Toggle isOn={isPressed} onToggle={() => setFilter(param, isPressed ? null : '1')} {...rest} />;
}

/** Shows a filter that only a link can set, and takes it off. */
export function Chip({ param, children }: { param: string; children?: ComponentChildren }): VNode | null {
  const value = useRoute().params[param];
  return value === undefined ? null : (
    <Toggle isOn title="Remove this filter" onToggle={() => setFilter(param, null)}>
      <span class="chip">{children ?? value}</span> ×
    </Toggle>
  );
}

/** Buttons for a URL parameter, of which one is pressed. The first stands for its absence. `resets` go on a change. */
export function OneOf<Value extends string>(props: {
  param: string;
  values: readonly Value[];
  chosen: Value;
  label(value: Value): string;
  resets?: string[];
}): VNode {
  const { param, values, chosen, label, resets = [] } = props;
  const choose = (value: Value): void =>
    setParams({
      ...Object.fromEntries(resets.map((name) => [name, null])),
      [param]: value === values[0] ? null : value,
    });
  return (
    <span class="group one-of">
      {values.map((value) => (
        <Toggle key={value} isOn={value === chosen} onToggle={() => choose(value)}>
          {capitalized(label(value))}
        </Toggle>
      ))}
    </span>
  );
}

export const listIn = (param: string | undefined): string[] => param?.split(',').filter(Boolean) ?? [];

/** Toggles for a URL parameter that is a comma list. With none pressed, nothing is filtered. */
export function ToggleGroup(props: {
  param: string;
  options: { value: string; label?: string; tone?: Tone }[];
  counts?: Counts;
}): VNode {
  const chosen = listIn(useRoute().params[props.param]);
  const toggle = (value: string): void => {
    const next = chosen.includes(value) ? chosen.filter((other) => other !== value) : [...chosen, value];
    setFilter(props.param, next.join(',') || null);
  };
  return (
    <span class="group">
      {props.options.map(({ value, label, tone }) => (
        <Toggle
          key={value}
          isOn={chosen.includes(value)}
          isDisabled={props.counts?.has(value) === false && !chosen.includes(value)}
          tone={tone}
          onToggle={() => toggle(value)}
        >
          {label ?? value}
        </Toggle>
      ))}
    </span>
  );
}
