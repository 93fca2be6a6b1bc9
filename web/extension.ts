import type { ComponentChildren, FunctionComponent } from 'preact';

/** What a further view adds to a line of the source view. */
export interface LineAnnotation {
  line: number;
  /** Stands at the end of the line. */
  badge: ComponentChildren;
}

/** A further view, whose `Data` comes from the writer's section of the same name. */
export interface Extension<Data> {
  View: FunctionComponent<{ data: Data }>;
  /** What it adds to the top of the overview. */
  Notice?: FunctionComponent<{ data: Data }>;
}
