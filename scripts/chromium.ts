import { existsSync } from 'node:fs';
import { chromium } from 'playwright-core';
import { findProgram } from './project';

export const NO_CHROMIUM =
  'Chromium was not found. Put it on PATH, set CHROMIUM to its path, or run: npx playwright-core install chromium';

export function findChromium(): string | undefined {
  return (
    process.env.CHROMIUM ??
    findProgram('chromium', 'google-chrome', 'chromium-browser') ??
    [chromium.executablePath()].find((path) => existsSync(path))
  );
}
