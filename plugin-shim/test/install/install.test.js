// The ways a user installs the plugin, each with no `daemonPath` to help it.
import assert from 'node:assert/strict'
import { execFile } from 'node:child_process'
import { existsSync, realpathSync, rmSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { test } from 'node:test'
import { pathToFileURL } from 'node:url'
import { promisify } from 'node:util'
import { Host } from '../harness/host.js'
import { assertLoopWorks } from '../harness/loop.js'
import { CHECKOUT, Scratch } from '../harness/scratch.js'

const run = promisify(execFile)
const config = { daemonPath: undefined }

function installedCopy(host) {
  const folder = realpathSync(join(host.dshHome, 'profiles/headless/node_modules/dsh-plugin-worktrees'))
  assert(folder.startsWith(host.root), `${folder} is outside the scratch home`)
  return folder
}

/** Commits the checkout as it is now to a repository of its own. Cargo keeps a copy for each URL, so the URL is stable. */
function publishSnapshot(t) {
  const scratch = new Scratch()
  t.after(() => scratch.remove())
  const repository = join(CHECKOUT, 'target/snapshot.git')
  rmSync(repository, { recursive: true, force: true })
  scratch.git(CHECKOUT, 'init', '--quiet', '--bare', repository)
  const git = (...args) => scratch.git(CHECKOUT, '--git-dir', repository, '--work-tree', CHECKOUT, ...args)
  git('add', '--all')
  git('commit', '--quiet', '-m', 'Snapshot')
  return pathToFileURL(repository).href
}

test('make install adds the tarball, whose own binary runs the loop', async (t) => {
  const host = await Host.install(t, { plugins: [], config })
  const dsh = host.command.map((word, index) => (index === 0 ? word : `"${word}"`)).join(' ')
  await run('make', ['install', 'PROFILE=headless', `DSH=${dsh}`], { cwd: CHECKOUT, env: { ...process.env, DSH_HOME: host.dshHome } })
  assert(existsSync(join(installedCopy(host), 'bin/dsh-worktrees')))
  await assertLoopWorks(host)
})

test('from a git URL, the plugin finds the binary that cargo installed and runs the loop', async (t) => {
  const url = publishSnapshot(t)
  const host = await Host.install(t, { plugins: [`git+${url}#path:/plugin-shim`], config })
  assert(!existsSync(join(installedCopy(host), 'bin')))
  const root = join(host.root, 'cargo')
  // Dependencies stay built between runs. Our own crate must not: cargo would take any earlier build for this commit's.
  const builds = ['--target-dir', join(CHECKOUT, 'target/git-install')]
  await run('cargo', ['clean', '--package', 'dsh-worktrees', ...builds], { cwd: CHECKOUT })
  const { stderr } = await run('cargo', ['install', '--debug', '--locked', '--color', 'never', '--git', url, '--root', root, ...builds])
  assert.match(stderr, /Compiling dsh-worktrees/)
  host.env.PATH = [join(root, 'bin'), host.env.PATH].join(delimiter)
  await assertLoopWorks(host)
})
