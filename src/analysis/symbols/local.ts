/** Stands for a closure, lambda or local class in a path. Their numbers change with the code around them. */
export const LOCAL = '{local}';
