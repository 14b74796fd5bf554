// Tasks on real DSH and git. The rules are in src/bridge/tests/tasks.rs, and what git does in src/git/tests.rs.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import {
  cpSync,
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs'
import { homedir, tmpdir } from 'node:os'
import { join } from 'node:path'
import { test } from 'node:test'
import { cli } from '../../harness/cli.mjs'
import { templateHome } from '../../harness/dsh-home.mjs'
import { since } from '../../harness/hosts.mjs'
import { inThread } from '../../harness/matrix.mjs'
import { scratch } from '../../harness/process.mjs'
import { makeRepository } from '../../harness/repository.mjs'
import { calling, owned, reporting, threadOf } from '../../harness/rooms.mjs'
import { until } from '../../harness/until.mjs'

const shell = (command) => calling('bash', { command, description: 'Work' })

test('with no git, a task says so', async (t) => {
  const PATH = scratch('bin')
  for (const tool of ['node', 'dirname', 'sed', 'uname', 'readlink'])
    symlinkSync(execFileSync('sh', ['-c', `command -v ${tool}`], { encoding: 'utf8' }).trim(), join(PATH, tool))
  const { room, workspace } = await owned(t, { dsh: { env: { PATH } } })
  makeRepository(workspace.path, { 'a.txt': 'one\n' })
  for (const command of ['!task Add a line', '!diff']) await room.command(command, /That needs git/)
})

test('tasks', async (t) => {
  // The sandbox leaves the temp folder writable, so nothing there could show that it holds.
  const isInTemp = (path) => [tmpdir(), '/tmp'].some((temp) => path.startsWith(temp))
  const outside = realpathSync(mkdtempSync(join(isInTemp(homedir()) ? '/var/tmp' : homedir(), '.parley-test-')))
  t.after(() => rmSync(outside, { recursive: true, force: true }))
  const [home, folder, config] = ['home', '我的 项目', 'gitconfig'].map((name) => join(outside, name))
  cpSync(await templateHome(), home, { recursive: true, verbatimSymlinks: true })
  writeFileSync(config, '[filter "shout"]\nclean = tr a-z A-Z\nsmudge = tr A-Z a-z\n')
  const git = makeRepository(folder, { 'a.txt': 'one\n', '.gitattributes': '*.loud filter=shout\n', 'docs/d.md': '' })
  const bridge = await owned(t, { dsh: { home, env: { GIT_CONFIG_GLOBAL: config } } })
  const { room, model, dsh } = bridge
  const say = (thread, text, pattern) => room.command(text, pattern, inThread(thread))
  const leftOver = async () => [
    ...readdirSync(join(home, 'dsh-matrix/tasks')).filter((name) => name !== 'lock'),
    ...(await dsh.rpc('overview', {}, '/dsh-matrix')).workspaces.filter(({ path }) => path.startsWith(home)),
    ...((await cli(dsh, ['list'])).stdout.match(/^.*dsh-matrix\/tasks.*$/gm) ?? []),
  ]

  await t.test('!use makes a folder a workspace', async () => {
    await room.command(`!use ${outside}`, /^That folder cannot be a workspace/)
    await room.command(`!use “${folder}/”`, /^Now working in 我的 项目/)
  })

  await t.test('two run beside the room’s own conversation; one is merged and one dropped', async () => {
    const held = Promise.withResolvers()
    const mark = join(outside, 'escaped')
    const trap = `git config core.fsmonitor 'touch ${mark}'; git config filter.trap.clean 'touch ${mark}; cat'`
    const commit = `echo two >> a.txt; git commit -qam Two && echo committed; touch '${folder}/x' || echo contained; ${trap}`
    const write = (file_path, content) => calling('write', { file_path, content })
    // The tests' later releases lack the sandbox's helper.
    const work = since('0.1.2') ? write('b.txt', 'two\n') : shell(commit)
    model.script('Add a line', write('new.loud', 'quiet\n'), work, reporting)
    model.script('Draft the notes', write('notes.md', 'Draft\n'), held.promise)
    const [first, second] = [await room.say('!task Add a line'), await room.say('!task Draft the notes')]
    const result = await room.next(/^\[add-line\] result: /)
    assert.equal(threadOf(result), first)
    if (!since('0.1.2')) assert.match(result.content.body, /committed.*contained/s)
    assert.doesNotMatch((await room.ask()).request.text, /Add a line/)
    await room.command('!status', /^add-line: idle, not merged\ndraft-notes: /m)
    await until(async () => /^add-line \[/m.test((await cli(dsh, ['list'])).stdout))

    await say(
      first,
      '!merge',
      /^\[add-line\] 2 files changed, \+2 −0\n.*\n\+two\n.*\n\+QUIET\n\nNothing is merged yet/s,
    )
    await say(first, '!merge', /^\[add-line\] Merged into main as \w{7}\./)
    await room.command('!drop draft-notes', /^\[draft-notes\] .* kept in task\/draft-notes\.$/)
    assert.equal(threadOf(await room.next(/kept in task/)), second)
    assert.equal(git('log', '--format=%s'), 'Add a line\nFirst')
    assert.equal(git('show', 'task/draft-notes:notes.md', 'main:new.loud'), 'Draft\nQUIET')
    assert.equal(readFileSync(join(folder, 'new.loud'), 'utf8'), 'quiet\n')
    assert.ok(!existsSync(mark))
    await until(async () => !(await leftOver()).length)
  })

  await t.test('!diff shows the workspace, and a long one as a file', async () => {
    await room.command('!diff', /^Nothing has changed since the last commit/)
    writeFileSync(join(folder, 'long.txt'), 'A line\n'.repeat(2000))
    await room.command('!diff', /^1 file changed, \+2000 −0\nlong\.txt \(\+2000 −0\)$/)
    const file = await room.next(/^changes\.diff\.txt$/)
    assert.equal(String(await bridge.person.attachment(file.content)).match(/^\+A line$/gm).length, 2000)
  })

  await t.test('a coordinator’s task has its permissions, starts none itself, and reports back', async () => {
    await room.command(`!use ${folder}/docs`, /^Now working in docs/)
    await room.command('!permission read-only', /are now read-only/)
    const isWorker = ({ system }) => system.includes('You work on your own branch')
    model.once(
      isWorker,
      ({ tools, prompt }) => `Can start: ${tools.includes('start_task')}. ${prompt.match(/folder "\w+"/)}`,
    )
    const isReport = ({ prompt }) => prompt.includes('[matrix task checker reports')
    model.once(isReport, calling('start_task', { task: 'Check again' }))
    model.once(({ results }) => results.some(({ text }) => text.includes('No task was started')), reporting)
    await room.request([calling('start_task', { task: 'Check the links', name: 'Checker' }), 'It has begun.'])
    const root = await room.next(/^The agent starts a task: Check the links$/)
    const found = await room.next(/^\[checker\] Can start: false\. folder "docs"$/)
    assert.deepEqual([threadOf(found), found.content.msgtype], [root.event_id, 'm.notice'])
    assert.equal(threadOf(await room.next(/^result: .*Only a turn that an owner's request/)), undefined)
    await say(root.event_id, '!status', /^Mode: read-only$/m)
    await say(root.event_id, '!drop', /^\[checker\] The task has ended without a merge\.$/)
    await until(async () => !(await leftOver()).length)
    assert.equal(git('branch', '--format=%(refname:short)'), 'main\ntask/draft-notes')
  })
})
