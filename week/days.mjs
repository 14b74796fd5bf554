// The seven days. They act only through Matrix and the command line, and on the processes themselves.
import { setTimeout as sleep } from 'node:timers/promises'
import { cli } from '../harness/cli.mjs'
import { inThread, mentioning } from '../harness/matrix.mjs'
import { calling, reporting, scriptGoal } from '../harness/rooms.mjs'

const SLEEP_MS = 45_000
const OUTAGE_MS = 45_000

const write = (file_path) => calling('write', { file_path, content: 'Done.\n' })

export function days({ bridge, team, guest, tally }) {
  const { room, model, dsh, proxy, person: owner, bot } = bridge
  const expect = tally.expect.bind(tally)
  const command = async (text, pattern, extra) => (await room.say(text, extra), expect(room, pattern))
  const ask = async (where, by = owner) => expect(where, new RegExp(`^re ${await where.pose({}, by)}$`), by)

  async function merge(name, thread) {
    await command('!diff', new RegExp(`^\\[${name}\\] 1 file changed`), inThread(thread))
    await command('!merge', new RegExp(`^\\[${name}\\] Merged into main`), inThread(thread))
  }

  async function schedule(title, when) {
    const prompt = `scheduled: ${title}`
    await room.request([calling('schedule_create', { title, prompt, ...when }), `Noted ${title}.`])
    await expect(room, new RegExp(`^Noted ${title}`), owner)
  }

  const fired = (title) => expect(room, new RegExp(`^⏰ .${title}.\\n\\nChecked\\.$`), owner)

  return {
    async 'Monday: a name, two schedules and a post from cron'() {
      await command('!name desk', /called desk/)
      await schedule('Build', { every_seconds: 300 })
      await schedule('Backup', { after_seconds: 10 })
      await fired('Backup')
      await cli(dsh, ['post', 'The backup is done.'])
      await expect(room, /^The backup is done/, owner)
    },

    async 'Tuesday: two tasks at once, both merged'() {
      const names = ['readme', 'licence']
      names.forEach((name) => model.script(`Write the ${name}`, write(`${name}.md`), `The ${name} is written.`))
      const threads = [await room.say('!task Write the readme'), await room.say('!task Write the licence')]
      for (const name of names) await expect(room, new RegExp(`The ${name} is written`), owner)
      for (const [at, name] of names.entries()) await merge(`write-${name}`, threads[at])
    },

    async 'Wednesday: a goal, and a restart with a request and a post waiting'() {
      const replies = ['One page is tidy.', 'Two pages are tidy.']
      scriptGoal(model, 'Tidy the docs', { replies, closing: 'All is tidy.' })
      await command('!goal Tidy the docs', /^The goal is set/)
      await expect(room, /^All is tidy\.\n\nThe goal is reached/, owner)
      await dsh.stop()
      const asking = ask(room)
      await cli(dsh, ['post', 'Posted while DSH was down.'])
      await dsh.start()
      await Promise.all([asking, expect(room, /^Posted while DSH was down/, owner)])
    },

    async 'Thursday: a coordinator with a worker, and a guest who needs an approval'() {
      const isWorker = ({ system }) => system.includes('You work on your own branch')
      for (const reply of [write('links.md'), 'The links work.']) model.once(isWorker, reply)
      model.once(({ prompt }) => prompt.includes('[matrix task checker reports'), 'The checker has finished.')
      await room.request([calling('start_task', { task: 'Check the links', name: 'checker' }), 'It has begun.'])
      const root = await expect(room, /^The agent starts a task/)
      await expect(room, /^It has begun/, owner)
      await expect(room, /^\[checker\] The links work/)
      await expect(room, /^The checker has finished/, owner)
      await merge('checker', root?.event_id)

      await team.request([calling('guarded', { command: 'make' }), reporting], {}, guest)
      const approval = await team.prompt(/^Approve guarded: make/)
      tally.note(approval, owner)
      await approval.answer('yes')
      await expect(team, /^result: it ran/, guest)
    },

    async 'Friday: a fresh conversation that cron still reaches, a sleep and an outage'() {
      await command('!new', /^Started a fresh/)
      const { stdout } = await cli(dsh, ['ask', 'desk', 'Answer ask-cron please.'])
      await cli(dsh, ['post'], `Cron was told: ${stdout}`)
      await expect(room, /^Cron was told: re ask-cron/, owner)

      dsh.pause()
      const asking = ask(room)
      await sleep(SLEEP_MS)
      dsh.resume()
      await asking

      const held = model.hold(({ prompt }) => prompt.includes('the long one'))
      await room.say('Do the long one')
      await held.reached()
      await proxy.close()
      held.release('The long one is done.')
      const meanwhile = ask(team)
      await sleep(OUTAGE_MS)
      await proxy.reopen()
      await Promise.all([expect(room, /^The long one is done/, owner), meanwhile])
    },

    async 'Saturday: a turn that runs away reaches the cap'() {
      const step = () => sleep(1000, { ...calling('list_agents'), usage: { input: 4000, cached: 0, output: 0 } })
      await team.request([step, step, step])
      await expect(team, /^This room has used [\d,]+ of its 10,000 tokens/, owner)
      await expect(team, /^Stopped at today's cap/)
      await team.pose({}, guest)
      await expect(team, /^Guests have had their share/, guest)
      const word = await team.pose()
      await expect(team, /This waits until midnight/)
      await team.say('!retry', mentioning(bot))
      await expect(team, /^Granted 10,000 more/)
      await expect(team, new RegExp(`^re ${word}$`), owner)
    },

    async 'Sunday: a crash in a turn, and the end of the schedule'() {
      await fired('Build')
      const status = await command('!status', /^schedule-\w+ \(next .*\): Build$/m)
      await command(`!stop ${status?.content.body.match(/schedule-\w+/)}`, /^Stopped schedule-/)
      for (const post of await room.sent()) if (/^⏰ .Build/.test(post.content.body)) tally.note(post, owner)

      const held = model.hold(({ prompt }) => prompt.includes('the report'))
      await room.say('Write the report')
      await held.reached()
      await dsh.restart('SIGKILL')
      await expect(room, /Send !retry to go on/, owner)
      model.once(({ prompt }) => prompt.includes('go on with it'), 'The report is written.')
      await room.say('!retry')
      await expect(room, /^The report is written/, owner)
    },
  }
}
