/** Told what is being done and, where it is known, how much of it is finished. */
export type Progress = (activity: string, done?: number, total?: number) => void;
