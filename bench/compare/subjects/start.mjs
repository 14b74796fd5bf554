// Starts the bridge on a home that it has used before.
import { cpu } from '../usage.mjs'
import { parley } from './clients.mjs'

await fetch('data:,')
const atLoad = cpu()
await parley(JSON.parse(process.argv[2]), () => {})
console.log(JSON.stringify({ readyCpu: cpu().all - atLoad.all }))
process.exit()
