// Turns the type records that the #[napi] macros left in a folder into index.d.ts.
import { writeFileSync } from 'node:fs'
import { generateTypeDef } from '@napi-rs/cli'

const [typeDefDir] = process.argv.slice(2)
const { dts } = await generateTypeDef({ typeDefDir, cwd: process.cwd(), constEnum: false })
if (!dts) throw new Error(`No type records in ${typeDefDir}. Run "cargo clean -p dsh-parley" and build again.`)
writeFileSync('index.d.ts', dts)
