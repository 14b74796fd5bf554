// Child processes and scratch folders, none of which outlive this process.
import { spawn } from 'node:child_process'
import { mkdtempSync, realpathSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { until } from './until.mjs'

const root = realpathSync(mkdtempSync(join(tmpdir(), 'parley-')))
const reaper = spawn(process.execPath, [join(import.meta.dirname, 'reaper.mjs'), root], {
  detached: true,
  stdio: ['pipe', 'ignore', 'ignore'],
})
reaper.unref()
reaper.stdin.unref()

export const scratch = (name) => mkdtempSync(join(root, `${name}-`))

export class Child {
  output = ''
  stdout = ''
  running = true
  #process

  constructor(command, args, options = {}) {
    this.command = command
    this.#process = spawn(command, args, { ...options, stdio: ['ignore', 'pipe', 'pipe'] })
    this.pid = this.#process.pid
    if (this.pid) reaper.stdin.write(`started ${this.pid}\n`)
    this.#process.on('exit', () => reaper.stdin.write(`ended ${this.pid}\n`))
    this.#process.on('error', (error) => (this.output += `${error.message}\n`))
    this.#process.stderr.setEncoding('utf8').on('data', (text) => (this.output += text))
    this.#process.stdout.setEncoding('utf8').on('data', (text) => {
      this.output += text
      this.stdout += text
    })
    this.ended = new Promise((resolve) =>
      this.#process.on('close', (code, signal) => {
        this.running = false
        resolve({ code, signal })
      }),
    )
  }

  signal(name) {
    this.#process.kill(name)
  }

  /** Like `until`, but gives up at once, with the output, if the process ends. */
  until(condition, what) {
    const check = () => {
      if (!this.running) throw new Error(`${this.command} ended before ${what}:\n${this.output}`)
      return condition()
    }
    return until(check, () => `${what}:\n${this.output}`)
  }

  async stop(signal = 'SIGTERM') {
    this.signal(signal)
    // A paused process would never see SIGTERM.
    this.signal('SIGCONT')
    const force = setTimeout(() => this.signal('SIGKILL'), 15_000)
    return this.ended.finally(() => clearTimeout(force))
  }
}

/** Runs a command to its end and returns its standard output. */
export async function run(command, args, options) {
  const child = new Child(command, args, options)
  const { code } = await child.ended
  if (code !== 0) throw new Error(`${command} ${args.join(' ')} failed:\n${child.output}`)
  return child.stdout
}
