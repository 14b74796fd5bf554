// Which figures are set against which, and their targets.
import { spread } from './statistics.mjs'

const BASELINES = {
  'plain.sdk': 'matrix-js-sdk',
  'encrypted.sdk': 'matrix-js-sdk',
  'plain.bare': 'bare long poll',
  'catch-up.bare': 'bare paging',
  'crosstalk.watch': 'write, fsync, rename, watch',
  'crosstalk.poll': '1 s poll',
  'crosstalk.parley': '2 peers',
  'crosstalk.crowd': '200 peers',
  'dsh.without': 'rows turned off',
  'history.without': 'rows turned off',
  'history.browser': 'browser prompt',
  'history.bare': 'bare send',
  'conversations.without': 'rows turned off',
  'slow-keys.quiet': 'quiet',
  'tasks.bare': 'clone and a turn',
  'many.sdk': 'matrix-js-sdk',
  'rooms.one': 'one room',
  'neighbour.quiet': 'quiet',
  'devices.few': '300 devices',
  'backlog.short': '1,000 events',
}

/** Name, unit, our `group.subject.figure`, the baseline's subject, and the largest ratio or, with no baseline, value. */
const MEASURES = [
  ['CPU from load to ready, plain', 'ms', 'plain.parley.readyCpu', 'sdk', 1 / 10],
  ['Added memory, plain', 'MiB', 'plain.parley.memory', 'sdk', 1 / 2],
  ['Added memory, encrypted', 'MiB', 'encrypted.parley.memory', 'sdk', 1 / 2],
  ['CPU per message, plain', 'ms', 'plain.parley.messageCpu', 'sdk', 0.35],
  ['CPU per message, encrypted', 'ms', 'encrypted.parley.messageCpu', 'sdk', 0.2],
  ['JavaScript thread per message, plain', 'ms', 'plain.parley.scriptCpu', 'sdk', 0.1],
  ['JavaScript thread per message, encrypted', 'ms', 'encrypted.parley.scriptCpu', 'sdk', 1 / 20],
  ['Send to callback, median', 'ms', 'plain.parley.median', 'bare', 1.2],
  ['Send to callback, p99', 'ms', 'plain.parley.p99', 'bare', 1.2],
  ['Catching up on 10,000 events', 'ms', 'catch-up.parley.time', 'bare', 1.5],
  ['Crosstalk, send to callback, median', 'ms', 'crosstalk.parley.median', 'watch', 3],
  ['Crosstalk, against polling', 'ms', 'crosstalk.parley.median', 'poll', 1 / 100],
  ['Crosstalk with 200 peers, median', 'ms', 'crosstalk.crowd.median', 'parley', 1.5],
  ['Crosstalk with 200 peers, idle CPU', '% of a core', 'crosstalk.crowd.idleCpu', undefined, 0.5],
  ['Crosstalk with 2,000 peers, idle CPU', '% of a core', 'crosstalk.thousands.idleCpu', undefined, 0.5],
  ['Crosstalk with 2,000 peers, open files', 'files', 'crosstalk.thousands.openFiles', 'crowd', 1.1],
  ['Packed size', 'MB', 'size.parley.packed', undefined, 10],
  ['Real DSH, ten long conversations: added memory', 'MiB', 'history.parley.added', undefined, 40],
  ['Real DSH, ten long conversations: longest block', 'ms', 'history.parley.block', undefined, 50],
  ['Real DSH: CPU of a turn in a long conversation', 'ms', 'history.room.cpu', 'browser', 1.1],
  ['Real DSH: from a turn’s end to its answer', 'ms', 'history.answer.delay', 'bare', 1.5],
  ['Real DSH: from !task to the model, 10,000 files', 'ms', 'tasks.task.delay', 'bare', 1.5],
  ['Real DSH: an answer while another room’s key query hangs', 'ms', 'slow-keys.hanging.delay', 'quiet', 1.5],
  ['Real DSH, 2,000 conversations: time to boot', 'ms', 'conversations.parley.bootTime', 'without', 1.15],
  ['100 encrypted rooms: CPU to ready', 'ms', 'many.parley.readyCpu', 'sdk', 0.15],
  ['100 encrypted rooms: CPU to ready after a restart', 'ms', 'many.restart.readyCpu', 'sdk', 0.1],
  ['100 encrypted rooms: added memory', 'MiB', 'many.parley.memory', 'sdk', 1 / 4],
  ['100 encrypted rooms: CPU per message', 'ms', 'many.parley.messageCpu', 'sdk', 1 / 4],
  ['CPU per message among 100 rooms', 'ms', 'rooms.hundred.messageCpu', 'one', 1.3],
  ['CPU per message among 1,000 rooms', 'ms', 'rooms.thousand.messageCpu', 'one', 2],
  ['Latency while another room catches up', 'ms', 'neighbour.busy.median', 'quiet', 2],
  ['A repeated encrypted send to 3,000 devices', 'ms', 'devices.many.median', 'few', 2],
  ['Catching up on ten times the events', 'ms', 'backlog.long.wall', 'short', 11],
  ['Floor: CPU of one flushed write and one empty wake', 'ms', 'plain.floor.messageCpu', 'sdk'],
  ['Floor: JavaScript thread, one empty wake', 'ms', 'plain.floor.scriptCpu', 'sdk'],
  ['Real DSH: send to logged turn, median', 'ms', 'dsh.parley.median'],
  ['Real DSH: time to boot', 'ms', 'dsh.parley.bootTime', 'without'],
  ['Real DSH: CPU to boot and connect', 'ms', 'dsh.parley.bootCpu', 'without'],
  ['Real DSH, 2,000 conversations: CPU to boot and connect', 'ms', 'conversations.parley.bootCpu', 'without'],
  ['Real DSH: memory after boot', 'MiB', 'dsh.parley.memory', 'without'],
]

/** A row for each measure whose group is in `runs`. */
export function judge(runs) {
  return MEASURES.flatMap(([name, unit, path, against, target]) => {
    const [group, subject, figure] = path.split('.')
    if (!runs[group]) return []
    const of = (who) => spread(runs[group][who].map((figures) => figures[figure]))
    const ours = of(subject)
    const baseline = against && { name: BASELINES[`${group}.${against}`], ...of(against) }
    const ratio = baseline && ours.median / baseline.median
    return { name, unit, ours, baseline, ratio, target, met: target && (ratio ?? ours.median) <= target }
  })
}
