import type { ComponentChildren, VNode } from 'preact';
import { useRef } from 'preact/hooks';
import { setParams, useRoute } from '../route.ts';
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
  /** Takes the place of leaving the box on the down arrow. */
  onKey?(key: string): void;
}

/** A text filter. One run of typing is one step for Back. */
export function SearchBox({ param = 'q', placeholder, hotkey = '/', size, onKey }: SearchProps): VNode {
  const { params } = useRoute();
  const input = useRef<HTMLInputElement>(null);
  const typedHash = useRef('');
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
        onInput={({ currentTarget }) => {
          setFilter(param, currentTarget.value || null, typedHash.current === location.hash ? 'replace' : 'push');
          typedHash.current = location.hash;
        }}
        onKeyDown={({ key, currentTarget }) => {
          onKey?.(key);
          if (key === 'Escape' || key === 'Enter' || (key === 'ArrowDown' && !onKey)) currentTarget.blur();
        }}
      />
      {hotkey && <kbd>{hotkey}</kbd>}
    </label>
  );
}

/** Picks one of `options` for a URL parameter, or none. */
export function Choice({ param, label, options }: { param: string; label: string; options: string[] }): VNode {
  const chosen = useRoute().params[param];
  const all = chosen === undefined || options.includes(chosen) ? options : [chosen, ...options];
  return (
    <select
      aria-label={label}
      class={chosen === undefined ? '' : 'set'}
      value={chosen === undefined ? -1 : all.indexOf(chosen)}
      onChange={({ currentTarget }) => setFilter(param, all[Number(currentTarget.value)] ?? null)}
      onKeyDown={({ key, currentTarget }) => key === 'Escape' && currentTarget.blur()}
    >
      <option value={-1}>{label}: any</option>
      {all.map((option, i) => (
        <option key={option} value={i}>
          {option || '(none)'}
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
  children: ComponentChildren;
}

export const Toggle = ({ isOn, onToggle, tone, title, children }: ToggleProps): VNode => (
  <button
    type="button"
    class={tone ? `toggle dotted ${tone}` : 'toggle'}
    aria-pressed={isOn}
    title={title}
    onClick={onToggle}
  >
    {children}
  </button>
);

/** A toggle for a URL parameter that is either 1 or absent. */
export function Switch({ param, ...rest }: { param: string } & Pick<ToggleProps, 'title' | 'children'>): VNode {
  const isOn = useRoute().params[param] !== undefined;
  return <Toggle isOn={isOn} onToggle={() => setFilter(param, isOn ? null : '1')} {...rest} />;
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

/** Whether a parameter of a `ToggleGroup` lets a value through. */
export function toggledIn(param: string | undefined): (value: string) => boolean {
  const chosen = listIn(param);
  return (value) => chosen.length === 0 || chosen.includes(value);
}

/** Toggles for a URL parameter that is a comma list. With none pressed, nothing is filtered. */
export function ToggleGroup(props: {
  param: string;
  options: { value: string; label?: string; tone?: Tone }[];
}): VNode {
  const chosen = listIn(useRoute().params[props.param]);
  const toggle = (value: string): void => {
    const next = chosen.includes(value) ? chosen.filter((other) => other !== value) : [...chosen, value];
    setFilter(props.param, next.join(',') || null);
  };
  return (
    <span class="group">
      {props.options.map(({ value, label, tone }) => (
        <Toggle key={value} isOn={chosen.includes(value)} tone={tone} onToggle={() => toggle(value)}>
          {label ?? value}
        </Toggle>
      ))}
    </span>
  );
}
