// The packaged extension in a real VS Code, driven as a user would: by clicks and keys.
import { equal } from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import type { Frame, FrameLocator, Locator, Page } from 'playwright-core';
import { VSIX } from '../../../scripts/project';
import { QuickInput } from './quick-input';
import { type Theme, THEMES, Workbench, type WorkbenchOptions } from './workbench';

const EXTENSION_ID = 'squashline.squashline';
/** Only the frame of an editor tab is tied to a parent. A view that was hidden once no longer names its purpose. */
const WEBVIEW = `:not([data-parent-flow-to-element-id]) > iframe.webview[src*="extensionId=${EXTENSION_ID}"]`;
const WORKBENCH_SCRIPT = /\/static\/(node_modules|extensions|out\/vs\/code)\//;
const PATIENCE_MS = 60_000;

export class Editor {
  readonly quickInput: QuickInput;
  readonly folder: string;
  readonly home: string;
  readonly statusBar: Locator;
  private readonly sidebarPart: Locator;

  private constructor(
    private readonly workbench: Workbench,
    readonly page: Page = workbench.page,
  ) {
    this.folder = workbench.folder;
    this.home = workbench.sandbox.home;
    this.quickInput = new QuickInput(this.page);
    this.statusBar = this.page.locator('.part.statusbar');
    this.sidebarPart = this.page.locator('.part.sidebar');
  }

  /** Installs squashline.vsix in a new profile. The sidebar stays closed until `openSidebar` or a command opens it. */
  static async launch(options: WorkbenchOptions = {}): Promise<Editor> {
    const workbench = new Workbench({ vsix: VSIX, ...options });
    try {
      await workbench.open();
      const editor = new Editor(workbench);
      await editor.activityIcon().waitFor();
      return editor;
    } catch (error) {
      await workbench.close();
      throw error;
    }
  }

  /** The same workspace in another tab of the browser, which has an extension host of its own. */
  async openTab(): Promise<Editor> {
    const tab = new Editor(this.workbench, await this.page.context().newPage());
    await tab.page.goto(this.page.url());
    await tab.activityIcon().waitFor();
    return tab;
  }

  /** The timeline's document. The locator stays good when the view or the window is loaded again. */
  sidebar(): FrameLocator {
    return this.page.frameLocator(WEBVIEW).frameLocator('#active-frame');
  }

  /** The same document as a frame, for `evaluate`. It is good until the view is hidden or loaded again. */
  async sidebarFrame(): Promise<Frame> {
    return (await (await this.sidebar().locator('body').elementHandle())!.ownerFrame())!;
  }

  async openSidebar(): Promise<FrameLocator> {
    const tab = this.page.locator('.activitybar [role=tab]', { has: this.page.locator('a[aria-label^="Squashline"]') });
    if ((await tab.getAttribute('aria-selected')) !== 'true') await tab.click();
    await this.sidebar().locator('body').waitFor({ state: 'attached' });
    return this.sidebar();
  }

  /** Runs a command through the palette, by its title with or without the category. */
  async runCommand(title: string): Promise<void> {
    const label = (category: string) =>
      new RegExp(`^${category}${title.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')}(…|\\.\\.\\.)?$`);
    const row = (category: string) =>
      this.quickInput.rows.filter({ has: this.page.locator('.label-name', { hasText: label(category) }) });
    // The palette lists what is enabled as it opens, so a command that is about to appear needs another look.
    await this.retry(`The palette has no command "${title}".`, async () => {
      if (await this.quickInput.widget.isVisible()) await this.quickInput.cancel();
      await this.page.keyboard.press('F1');
      await this.quickInput.input.fill(`>${title}`, { timeout: 3000 });
      await row('(.+: )?').first().waitFor({ timeout: 3000 });
      // It closes when it loses the focus, which may happen before the click.
      const ours = row('Squashline: ');
      await ((await ours.count()) > 0 ? ours : row('(.+: )?')).first().click({ timeout: 10_000 });
    });
  }

  /** A notification that holds the text. Its buttons are `getByRole('button', {name})`. */
  notification(text: string | RegExp): Locator {
    return this.page.locator('.notifications-toasts .notification-list-item', { hasText: text });
  }

  dialog(): Locator {
    return this.page.locator('.monaco-dialog-box');
  }

  /** Drags the sidebar's edge until the view is this wide. */
  async setSidebarWidth(pixels: number): Promise<void> {
    await this.retry(`The sidebar would not become ${pixels} px wide.`, async () => {
      const part = (await this.sidebarPart.boundingBox())!;
      const surplus = (await this.page.locator(WEBVIEW).boundingBox())!.width - pixels;
      if (surplus === 0) return;
      // Beside the title, where no webview lies over the edge.
      const [x, y] = [part.x + part.width, part.y + 10];
      await this.page.mouse.move(x, y);
      await this.page.mouse.down();
      await this.page.mouse.move(x - surplus, y, { steps: 2 });
      await this.page.mouse.up();
      await this.page.mouse.move(0, 0);
      throw new Error(`It was ${pixels + surplus} px.`);
    });
  }

  /** Changes the machine's settings, which override the user's and, unlike those, are watched for changes. */
  updateSettings(changes: Record<string, unknown>): void {
    this.workbench.server.writeSettings('Machine', { ...this.settings('Machine'), ...changes });
  }

  settings(scope: 'User' | 'Machine' = 'User'): Record<string, unknown> {
    return JSON.parse(readFileSync(this.workbench.server.settingsFile(scope), 'utf8'));
  }

  async setTheme(theme: Theme): Promise<void> {
    const { id, label, className, webviewKind } = THEMES[theme];
    await this.runCommand('Preferences: Color Theme');
    await this.quickInput.waitFor('Select Color Theme');
    await this.quickInput.pick(label, label);
    await this.retry('The theme was not saved.', async () => equal(this.settings()['workbench.colorTheme'], id));
    await this.page.locator(`.monaco-workbench.${className}`).waitFor();
    if (!(await this.page.locator(WEBVIEW).isVisible())) return;
    await this.sidebar().locator(`body[data-vscode-theme-kind="${webviewKind}"]`).waitFor({ state: 'attached' });
  }

  /** Reloads the window, which also starts a new extension host. */
  async reload(): Promise<void> {
    await Promise.all([this.page.waitForEvent('load'), this.runCommand('Developer: Reload Window')]);
    await this.activityIcon().waitFor();
  }

  async screenshot(path: string, area: 'sidebar' | 'window' = 'sidebar'): Promise<void> {
    await this.page.screenshot({
      path,
      clip: area === 'sidebar' ? (await this.sidebarPart.boundingBox())! : undefined,
    });
  }

  /** The browser's errors, CSP violations included, without those from the workbench's own scripts. */
  webviewErrors(): string[] {
    return this.workbench.errors.filter((error) => !WORKBENCH_SCRIPT.test(error));
  }

  async clipboard(): Promise<string> {
    return this.page.evaluate('navigator.clipboard.readText()');
  }

  close(): Promise<void> {
    return this.workbench.close();
  }

  private activityIcon(): Locator {
    return this.page.locator('.activitybar a.action-label[aria-label^="Squashline"]');
  }

  private async retry(failure: string, attempt: () => Promise<void>): Promise<void> {
    const deadline = Date.now() + PATIENCE_MS;
    for (;;) {
      try {
        return await attempt();
      } catch (cause) {
        if (Date.now() > deadline || this.page.isClosed()) throw new Error(failure, { cause });
        await this.page.waitForTimeout(100);
      }
    }
  }
}
