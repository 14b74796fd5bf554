// DSH's web UI in a real Chromium.
import assert from 'node:assert/strict'
import { existsSync } from 'node:fs'
import { delimiter, join, resolve } from 'node:path'
import { after } from 'node:test'
import { chromium } from 'playwright-core'
import { servePage } from './fixture.mjs'
import { since } from './hosts.mjs'
import { PATIENCE_MS } from './until.mjs'

const LABELS = {
  en: { proceed: 'Continue', settings: 'Settings', plugins: 'Plugins' },
  zh: { proceed: '继续', settings: '设置', plugins: '插件' },
}

/** With no GPU, Chromium would imitate one, and it would prepare pages of its own that no test opens. */
const FRUGAL = [
  '--disable-gpu',
  '--disable-software-rasterizer',
  '--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,SpareRendererForSitePerProcess',
]

/** DSH blurs what lies behind its settings, anew for each frame. */
function removeBlur() {
  const sheet = new globalThis.CSSStyleSheet()
  sheet.replaceSync('* { backdrop-filter: none !important }')
  globalThis.document.adoptedStyleSheets.push(sheet)
}

function findChromium() {
  const names = process.env.CHROMIUM ? [process.env.CHROMIUM] : ['chromium', 'chromium-browser', 'google-chrome']
  const paths = names.flatMap((name) => process.env.PATH.split(delimiter).map((folder) => resolve(folder, name)))
  return paths.find(existsSync) ?? assert.fail('Chromium is neither on PATH nor named in CHROMIUM')
}

servePage()

let browser
after(async () => (await browser)?.close())

export class Tab {
  /** Every answer of the plugin's channel, as text. */
  answers = []

  static async open(t, dsh, { language = 'en', colorScheme = 'light', width = 1100 } = {}) {
    browser ??= chromium.launch({ executablePath: findChromium(), args: FRUGAL })
    const permissions = ['clipboard-read', 'clipboard-write']
    const options = { locale: language, colorScheme, permissions, viewport: { width, height: 900 } }
    const page = await (await browser).newPage(options)
    const labels = LABELS[language]
    const tab = Object.assign(new Tab(), { dsh, page, labels, card: page.locator('.parley-card') })
    t.after(async () => {
      if (!t.passed) t.diagnostic(`The page showed:\n${await page.locator('body').ariaSnapshot()}`)
      await page.close()
    })
    page.setDefaultTimeout(PATIENCE_MS)
    page.on('dialog', (dialog) => dialog.accept())
    if (!process.env.PARLEY_SCREENSHOTS) await page.addInitScript(removeBlur)
    page.on('response', (response) => {
      if (response.url().includes('/dsh-matrix/')) tab.answers.push(response.text().catch(() => ''))
    })
    // DSH greets a first visit with a notice.
    await page.addLocatorHandler(page.getByRole('button', { name: labels.proceed, exact: true }), (ok) => ok.click())
    await page.goto(dsh.signInUrl)
    return tab
  }

  /** A tab in which the card is unfolded. */
  static async onCard(t, dsh, options) {
    const tab = await Tab.open(t, dsh, options)
    await tab.unfold()
    await tab.card.locator('.parley-fold').first().waitFor()
    return tab
  }

  /** Follows a restarted DSH to its new port. */
  async revisit() {
    await this.page.goto(this.dsh.signInUrl)
    await this.unfold()
    await this.card.locator('.parley-fold').first().waitFor()
  }

  async unfold() {
    // From 0.1.7 a plugin has a page of its own, on which the card starts unfolded.
    if (since('0.1.7', this.dsh.release)) {
      await this.page.getByRole('button', { name: this.labels.plugins, exact: true }).click()
      await this.page.getByText('dsh-parley', { exact: true }).first().click()
      return this.card.getByRole('button', { name: /^Parley/ }).focus()
    }
    for (const name of [this.labels.settings, this.labels.plugins]) {
      await this.page.getByRole('button', { name, exact: true }).click()
    }
    // A key would be lost if DSH's greeting came just now, since that takes the focus.
    await this.card.getByRole('button', { name: /^Parley/ }).click()
  }

  field(label) {
    return this.card.getByLabel(label, { exact: true })
  }

  button(name) {
    return this.card.getByRole('button', { name, exact: true })
  }

  text(text) {
    return this.card.getByText(text, { exact: true })
  }

  shows(text) {
    return this.text(text).first().waitFor()
  }

  hides(text) {
    return this.text(text).waitFor({ state: 'detached' })
  }

  async expand(...folds) {
    for (const name of folds)
      if ((await this.button(name).getAttribute('aria-expanded')) === 'false') await this.button(name).click()
  }

  /** Saves the one form that has edits. */
  async save() {
    const pending = this.card.getByRole('button', { name: 'Save', exact: true, disabled: false })
    await pending.click()
    await pending.or(this.button('Saving…')).waitFor({ state: 'detached' })
  }

  /** Presses a button that asks for a second press. */
  async confirm(name) {
    await this.button(name).click()
    await this.button(`Confirm: ${name}`).click()
  }

  async fill(values) {
    for (const [label, value] of Object.entries(values)) await this.field(label).fill(value)
  }

  /** Keeps a picture of the card if PARLEY_SCREENSHOTS names a folder. */
  async screenshot(name) {
    const folder = process.env.PARLEY_SCREENSHOTS
    if (folder) await this.page.screenshot({ path: join(folder, `${name}.png`), animations: 'disabled' })
  }
}
