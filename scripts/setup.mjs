import { installTestTools } from './tools.mjs';

installTestTools();
