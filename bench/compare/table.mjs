// The results as Markdown.

export const rounded = (value, digits = 3) => value.toLocaleString('en', { maximumSignificantDigits: digits })

function figure({ median, min, max }, unit) {
  return `${rounded(median)} ${unit}${min === max ? '' : ` (${rounded(min)}–${rounded(max)})`}`
}

function cells({ name, unit, ours, baseline, ratio, target, met }) {
  return [
    name,
    figure(ours, unit),
    baseline ? `${baseline.name}: ${figure(baseline, unit)}` : '',
    baseline ? rounded(ratio) : '',
    target ? `≤ ${target}${baseline ? '' : ` ${unit}`}` : '',
    target ? (met ? 'met' : '**missed**') : '',
  ]
}

export function table({ rows, repeats, machine }) {
  const head = ['Measure', 'dsh-parley', 'Baseline', 'Ratio', 'Target', 'Result']
  return [
    ...[head, head.map(() => '---'), ...rows.map(cells)].map((row) => `| ${row.join(' | ')} |`),
    '',
    `Medians of ${repeats} runs, with the lowest and highest in brackets.`,
    `${machine.cores} cores of ${machine.processor}, ${machine.memory} GiB, ${machine.system}, Node ${machine.node}.`,
  ].join('\n')
}
