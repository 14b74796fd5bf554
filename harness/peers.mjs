// Conversations as crosstalk peers, and the crosstalk directory as another program would see it.
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { Conversation, createWorkspace, textOf } from './conversation.mjs'
import { scratch } from './process.mjs'
import { until } from './until.mjs'

export const rootOf = (dsh) => dsh.rows.crosstalk?.config?.homeDir ?? join(dsh.home, 'crosstalk')
export const namesIn = (...path) => (existsSync(join(...path)) ? readdirSync(join(...path)).sort() : [])
export const readJson = (...path) => JSON.parse(readFileSync(join(...path), 'utf8'))

export function heartbeats(root) {
  return namesIn(root, 'registry').flatMap((name) => {
    try {
      return name.endsWith('.json') ? [readJson(root, 'registry', name)] : []
    } catch {
      // It was swept since the listing.
      return []
    }
  })
}

/** Writes a file as the original plugin does: indented, by way of a temporary name. */
export function writeAtomically(path, value) {
  writeFileSync(`${path}.tmp`, typeof value === 'string' ? value : JSON.stringify(value, null, 2))
  renameSync(`${path}.tmp`, path)
}

/** The call that answers the ask in `prompt`, as its heading says to. */
export function replying(prompt, args) {
  const [, to, replyTo] = prompt.match(/to="([^"]+)", replyTo="([^"]+)"/)
  return { name: 'send_message', args: { to, replyTo, ...args } }
}

export class Peer extends Conversation {
  /** A conversation that has had a turn, in a directory of its own with the name `folder`. */
  static async join(dsh, folder, options) {
    const cwd = join(scratch('peer'), folder)
    mkdirSync(cwd)
    const peer = Object.assign(new Peer(), await Conversation.create(dsh, await createWorkspace(dsh, cwd), options))
    const { name, ref } = await until(
      () => heartbeats(rootOf(dsh)).find((beat) => beat.cwd === cwd),
      `${folder} to register`,
    )
    return Object.assign(peer, { cwd, name, ref })
  }

  heartbeat() {
    return heartbeats(rootOf(this.dsh)).find(({ ref }) => ref === this.ref)
  }

  /** The result text of a send. */
  tell(to, message, more = {}) {
    return this.call('send_message', { to: to.name ?? to, message, ...more })
  }

  /** Makes the model answer the next ask that has `question`, with each of `replies` in turn. */
  answers(question, ...replies) {
    const { model } = this.dsh
    model.once(
      ({ prompt }) => prompt.includes('The sender is waiting') && prompt.includes(question),
      ({ prompt }) => ({ calls: replies.map((reply) => replying(prompt, reply)) }),
    )
  }

  /** The peer messages in the log, each with its `heading` and `body`. */
  async mail() {
    const messages = (await this.userMessages()).map((message) => ({ ...message, text: textOf(message) }))
    return messages
      .filter(({ text }) => text.startsWith('[message from '))
      .map((message) => {
        const [, heading, body] = message.text.match(/^(.*?)\n\n(.*)$/s)
        return { ...message, heading, body }
      })
  }

  async bodies() {
    return (await this.mail()).map(({ body }) => body)
  }

  /** Waits until a message with this body has had its turn. */
  async received(body) {
    const found = await until(
      async () => (await this.mail()).find((mail) => mail.body === body),
      `"${body.slice(0, 40)}"`,
    )
    await this.idle()
    return found
  }

  /** Waits until a notice that matches is in DSH's queue, runs a turn, and returns what the model was given. */
  async notice(pattern) {
    const queued = ({ type, data }) =>
      type === 'agent/inbox/spliced' && data.inserted.some((message) => pattern.test(textOf(message)))
    await until(async () => (await this.history()).some(queued), `a notice ${pattern}`)
    return (await this.ask()).prompt
  }
}
