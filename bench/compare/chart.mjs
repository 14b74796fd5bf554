// Each ratio that has a target, as a bar from 1 on a logarithmic axis.
import { rounded } from './table.mjs'

const [WIDTH, LEFT, RIGHT, TOP, ROW] = [860, 440, 800, 56, 26]
const TICKS = [0.001, 0.01, 0.1, 1, 10]

const x = (ratio) => {
  const share = Math.log(ratio / TICKS[0]) / Math.log(TICKS.at(-1) / TICKS[0])
  return Math.round(LEFT + Math.min(Math.max(share, 0), 1) * (RIGHT - LEFT))
}
const text = (left, top, anchor, words) => `<text x="${left}" y="${top}" text-anchor="${anchor}">${words}</text>`
const line = (left, top, bottom, style) => `<path d="M${left} ${top}V${bottom}" ${style}/>`

function bar({ name, baseline, ratio, target, met }, index) {
  const top = TOP + index * ROW
  const [from, to] = [x(ratio), x(1)].sort((a, b) => a - b)
  return [
    text(LEFT - 10, top + 16, 'end', `${name} <tspan fill="#656d76">/ ${baseline.name}</tspan>`),
    `<rect x="${from}" y="${top + 5}" width="${to - from || 1}" height="14" fill="${met ? '#54aeff' : '#e16f24'}"/>`,
    line(x(target), top + 1, top + 23, 'stroke="#1f2328" stroke-width="2"'),
    text(WIDTH - 10, top + 16, 'end', rounded(ratio, 2)),
  ]
}

export function chart({ rows }) {
  const ratios = rows.filter(({ baseline, target }) => baseline && target)
  const height = TOP + ratios.length * ROW + 12
  const title = 'dsh-parley over its baseline. Further left is better; the black mark is the target; orange is a miss.'
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${height}" font-family="sans-serif" font-size="12">`,
    `<rect width="${WIDTH}" height="${height}" fill="#fff"/>`,
    text(WIDTH / 2, 20, 'middle', title),
    ...TICKS.flatMap((tick) => [
      text(x(tick), TOP - 8, 'middle', tick),
      line(x(tick), TOP, height - 12, 'stroke="#ddd"'),
    ]),
    ...ratios.flatMap(bar),
    '</svg>\n',
  ].join('\n')
}
