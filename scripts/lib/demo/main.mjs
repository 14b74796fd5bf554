import { clearLine, createInterface, cursorTo } from 'node:readline'
import { setTimeout as sleep } from 'node:timers/promises'
import { Bridge } from '../../../harness/bridge.mjs'
import { Dsh } from '../../../harness/dsh.mjs'
import { startModel } from '../../../harness/model.mjs'
import { startSynapse } from '../../../harness/synapse.mjs'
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

async function chat(bridge, news) {
  console.log('You are Ada. A line with "Wren" in it wakes the agent; other lines are context. Ctrl-D quits.\n')
  const terminal = createInterface({ input: process.stdin, output: process.stdout, prompt: 'Ada> ' })
  let open = true
  let sending = Promise.resolve()
  terminal.on('close', () => (open = false))
  terminal.on('line', (line) => {
    if (line.trim()) sending = sending.then(() => bridge.say(line)).catch((error) => console.error(error.message))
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

async function play(bridge, news) {
  console.log('There is no terminal, so here is a short exchange.\n')
  await bridge.say('The picnic is on Saturday.')
  try {
    await bridge.delivered(await bridge.say('Wren, please tell the room which day the picnic is.'))
  } finally {
    console.log((await news()).join('\n'))
  }
  const answered = (await bridge.sent()).some(({ content }) => /saturday/i.test(content.body))
  if (!answered) throw new Error('Wren did not name the day in the room.')
  console.log('Wren answered in the room, from the context that it was given.')
}

async function main() {
  console.log('Starting Synapse and DSH. Both are deleted when the demo ends.')
  const [synapse, dsh] = await Promise.all([startSynapse(), startDsh()])
  const room = { name: 'Parley demo', room_alias_name: 'demo' }
  const bridge = await Bridge.prepare({
    dsh,
    synapse,
    room,
    encrypted: process.argv.includes('--encrypted'),
    usernames: { bot: 'wren', person: 'ada' },
  })
  const { encrypted, device } = await bridge.connect()
  if (encrypted) console.log(`The room is encrypted. Wren signed in with a password, as device ${device.id}.`)
  await showCrosstalk(dsh)
  console.log(`
DSH:    ${dsh.signInUrl}
Matrix: in a client on this machine, choose the homeserver ${synapse.url},
        sign in as ada with the password ${bridge.person.password}, and open #demo:hs.test.
`)
  await (process.stdin.isTTY && process.stdout.isTTY ? chat : play)(bridge, await follow(bridge))
}

// Exiting is the clean-up: the reaper ends both servers and removes their folders.
try {
  await main()
  process.exit(0)
} catch (error) {
  console.error(`The demo failed: ${error.message}`)
  process.exit(1)
}
