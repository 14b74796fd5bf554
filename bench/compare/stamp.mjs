// A message that carries its number and the time it was sent, by a clock that all processes share.

const clock = () => Number(process.hrtime.bigint() / 1000n)

export const stamped = (index) => `Message ${index} at ${clock()}, about as long as a line of chat tends to be.`

/** The stamped messages in `text`, each with its age in milliseconds. */
export function stampsIn(text) {
  const now = clock()
  const stamps = []
  for (const [, index, sent] of text.matchAll(/Message (\d+) at (\d+)/g)) {
    stamps.push({ index: Number(index), age: (now - Number(sent)) / 1000 })
  }
  return stamps
}

/** `all` gives each message's latency once `count` have come. One that comes twice throws. */
export function arrivals(count) {
  const { promise: all, resolve } = Promise.withResolvers()
  const latencies = new Map()
  function take(text) {
    for (const { index, age } of stampsIn(text)) {
      if (latencies.has(index)) throw new Error(`message ${index} came twice`)
      latencies.set(index, age)
    }
    if (latencies.size === count) resolve([...latencies.values()])
  }
  return { take, all }
}
