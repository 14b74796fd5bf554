import { clearLine, createInterface, cursorTo } from 'node:readline'
import { setTimeout as sleep } from 'node:timers/promises'
import { Bridge } from '../../../harness/bridge.mjs'
import { Dsh } from '../../../harness/dsh.mjs'
import { startModel } from '../../../harness/model.mjs'
import { makeRepository } from '../../../harness/repository.mjs'
import { Room } from '../../../harness/rooms.mjs'
import { startSynapse } from '../../../harness/synapse.mjs'
import { until } from '../../../harness/until.mjs'
import { showCrosstalk } from './crosstalk.mjs'
import { scriptedAgent } from './scripted-agent.mjs'
import { follow } from './transcript.mjs'

async function startDsh() {
  const { DEEPSEEK_API_KEY, DEEPSEEK_BASE_URL } = process.env
  if (DEEPSEEK_API_KEY) {
    console.log('Model: DeepSeek, with your DEEPSEEK_API_KEY.')
    return (await Dsh.create({ env: { DEEPSEEK_API_KEY, DEEPSEEK_BASE_URL } })).start()
  }
  console.log('Model: a script that repeats what it hears. Set DEEPSEEK_API_KEY to talk to DeepSeek.')
  const model = await startModel()
  model.handler = scriptedAgent
  return (await Dsh.create({ model })).start()
}

async function chat(rooms, news) {
  console.log(
    'You are Ada, the owner of the agent Wren. Try "run the slow check", "!task Write hello.md" or !help. Ctrl-D quits.',
  )
  console.log('/team moves you to the room that you share with Bo, where Wren answers to its name. /direct returns.\n')
  const terminal = createInterface({ input: process.stdin, output: process.stdout, prompt: 'direct> ' })
  let [open, current, sending] = [true, 'direct', Promise.resolve()]
  terminal.on('close', () => (open = false))
  terminal.on('line', (line) => {
    const [named, room] = [line.trim().match(/^\/(direct|team)$/)?.[1], rooms[current]]
    if (named) terminal.setPrompt(`${(current = named)}> `)
    else if (line.trim()) sending = sending.then(() => room.say(line)).catch((error) => console.error(error.message))
    terminal.prompt()
  })
  terminal.prompt()
  while (open) {
    const entries = await news()
    if (entries.length && open) {
      cursorTo(process.stdout, 0)
      clearLine(process.stdout, 0)
      console.log(entries.join('\n'))
      terminal.prompt(true)
    }
    await sleep(300)
  }
}

async function play({ direct, team }, bo, news) {
  console.log('There is no terminal, so here is a short exchange.\n')
  const showUntil = async (room, pattern, kind = 'm.text') => {
    const shown = async () => {
      const done = (await room.sent()).some(({ content }) => content.msgtype === kind && pattern.test(content.body))
      for (const entry of await news()) console.log(entry)
      return done
    }
    await until(shown, `Wren to say ${pattern}`, 120_000)
  }
  await direct.say('Please run the slow check, which is `sleep 14`, and tell me when it has finished.')
  await showUntil(direct, /finished/i)
  await team.say('The picnic is on Saturday.', {}, bo)
  await team.say('Wren, which day is the picnic?')
  await showUntil(team, /saturday/i)
  console.log('Wren answered in both rooms, each from a conversation of its own. Now two tasks at once.\n')
  await direct.say('!task Write hello.md with a greeting')
  await direct.say('!task Write notes.md with three notes')
  for (const name of ['hello', 'notes']) await showUntil(direct, new RegExp(`^\\[write-${name}-md\\]`))
  await direct.say('!diff write-hello-md')
  await showUntil(direct, /Send !merge to take/, 'm.notice')
  await direct.say('!merge write-hello-md')
  await showUntil(direct, /Merged into main/, 'm.notice')
}

async function main() {
  console.log('Starting Synapse and DSH. Both are deleted when the demo ends.')
  const [synapse, dsh] = await Promise.all([startSynapse(), startDsh()])
  const bridge = await Bridge.prepare({
    dsh,
    synapse,
    conversation: { blank: true },
    encrypted: process.argv.includes('--encrypted'),
    usernames: { bot: 'wren', person: 'ada' },
  })
  makeRepository(bridge.workspace.path, { 'README.md': '# A project to try tasks in\n' })
  await bridge.person.crossSign?.()
  // DSH's sandbox does not run everywhere, and the script runs nothing but `sleep`.
  const permissions = dsh.model ? 'danger-full-access' : ''
  bridge.deviceId = (await bridge.connect({ roomId: '', owners: [bridge.person.userId], permissions })).device.id
  if (bridge.encrypted) console.log(`The rooms are encrypted. Wren signed in as device ${bridge.deviceId}.`)
  const rooms = { direct: new Room(bridge, bridge.roomId), team: await Room.served(bridge, { name: 'Team' }) }
  const bo = await rooms.team.admit('Bo', 'bo')
  await rooms.team.status({ private: false })
  await showCrosstalk(dsh)
  console.log(`
DSH:    ${dsh.signInUrl}
Matrix: in a client on this machine, choose the homeserver ${synapse.url},
        and sign in as ada with the password ${bridge.person.password}.
`)
  const news = follow(rooms)
  await (process.stdin.isTTY && process.stdout.isTTY ? chat(rooms, news) : play(rooms, bo, news))
}

// Exiting is the clean-up: the reaper ends both servers and removes their folders.
try {
  await main()
  process.exit(0)
} catch (error) {
  console.error(`The demo failed: ${error.message}`)
  process.exit(1)
}
