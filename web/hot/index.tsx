import type { HotSpots } from '../../src/model/hot-spots.ts';
import type { Extension } from '../extension.ts';
import { HotCard } from './hot-card.tsx';
import { HotView } from './hot-view.tsx';
import './hot.css';

export const hot: Extension<HotSpots> = { View: HotView, Notice: HotCard };
