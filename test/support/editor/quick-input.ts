import type { Locator, Page } from 'playwright-core';

/** The palette, a picker or an input box. */
export class QuickInput {
  readonly widget: Locator;
  readonly input: Locator;
  readonly rows: Locator;

  constructor(page: Page) {
    this.widget = page.locator('.quick-input-widget');
    this.input = this.widget.locator('.quick-input-box input');
    this.rows = this.widget.locator('.quick-input-list .monaco-list-row:visible');
  }

  /** Waits for a box whose title, prompt, placeholder or rows hold the text. */
  async waitFor(text: string): Promise<void> {
    const byPlaceholder = this.widget.filter({ has: this.widget.page().getByPlaceholder(text) });
    await this.widget.filter({ hasText: text }).or(byPlaceholder).waitFor();
  }

  /** Types into an input box and accepts it. */
  async submit(text: string): Promise<void> {
    await this.input.fill(text);
    await this.input.press('Enter');
  }

  /** Clicks the first row that holds the text. Only rows in view exist, so a long list needs a `filter`. */
  async pick(text: string | RegExp, filter?: string): Promise<void> {
    if (filter !== undefined) await this.input.fill(filter);
    await this.rows.filter({ hasText: text }).first().click();
  }

  async labels(): Promise<string[]> {
    await this.rows.first().waitFor();
    return this.rows.locator('.quick-input-list-row:first-child .label-name').allInnerTexts();
  }

  async cancel(): Promise<void> {
    await this.input.press('Escape');
    await this.widget.waitFor({ state: 'hidden' });
  }
}
