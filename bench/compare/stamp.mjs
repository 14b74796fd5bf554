// A message that carries its number and the time it was sent, by a clock that all processes share.

const microseconds = (time) => Number(time / 1000n)

export const stamped = (index) =>
  `Message ${index} at ${microseconds(process.hrtime.bigint())}, about as long as a line of chat tends to be.`

/** The stamped messages in `text`, each with its age in milliseconds. */
export function stampsIn(text, now = process.hrtime.bigint()) {
  const stamps = []
  for (const [, index, sent] of text.matchAll(/Message (\d+) at (\d+)/g)) {
    stamps.push({ index: Number(index), age: (microseconds(now) - Number(sent)) / 1000 })
  }
  return stamps
}

/**
 * `all` gives each message's latency once `count` have come. One that comes twice throws.
 * Until the last one is seen, texts are only kept, so that reading them is not counted as a subject's work.
 */
export function arrivals(count) {
  const { promise: all, resolve } = Promise.withResolvers()
  const [last, unread, latencies] = [`Message ${count - 1} at`, [], new Map()]
  let ending = false
  function read() {
    for (const { index, age } of unread.splice(0).flatMap(([text, time]) => stampsIn(text, time))) {
      if (latencies.has(index)) throw new Error(`message ${index} came twice`)
      latencies.set(index, age)
    }
    if (latencies.size === count) resolve([...latencies.values()])
  }
  function take(text) {
    unread.push([text, process.hrtime.bigint()])
    if ((ending ||= text.includes(last))) read()
  }
  return { take, all }
}
