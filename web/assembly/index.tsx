import type { Extension } from '../extension.ts';
import { AssemblyView } from './assembly-view.tsx';
import './assembly.css';

export const assembly: Extension<unknown> = { View: AssemblyView };
