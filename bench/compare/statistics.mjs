/** By nearest rank. */
const percentile = (values, share) => values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1]

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b)
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2
}

export const spread = (values) => ({ median: median(values), min: Math.min(...values), max: Math.max(...values) })

export const latencyFigures = (latencies) => ({ median: median(latencies), p99: percentile(latencies, 0.99) })
