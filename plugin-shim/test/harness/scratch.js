import assert from 'node:assert/strict'
import { execFileSync, spawnSync } from 'node:child_process'
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { homedir, tmpdir } from 'node:os'
import { delimiter, dirname, join, resolve } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'

export const PLUGIN = resolve(import.meta.dirname, '../..')
export const CHECKOUT = dirname(PLUGIN)
export const HOSTS = join(CHECKOUT, 'target/hosts')
export const BINARY = resolve(process.env.DSH_WORKTREES_BIN ?? join(CHECKOUT, 'target/debug/dsh-worktrees'))

const GIT_CONFIG = '[user]\nname = Test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n'

/** Writes `{ 'relative/path': content }` under `folder`. */
export function writeFiles(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true })
    writeFileSync(join(folder, name), content)
  }
}

/** Waits until `check` gives something truthy, and gives that. */
export async function eventually(check, what = check.toString()) {
  for (let attempt = 0; attempt < 1200; attempt++) {
    const found = await check()
    if (found) return found
    await sleep(50)
  }
  assert.fail(`never happened: ${what}`)
}

/** A folder with its own home, git identity and dsh home. */
export class Scratch {
  constructor() {
    const parent = join(homedir(), '.cache/dsh-worktrees-tests')
    mkdirSync(parent, { recursive: true })
    this.root = realpathSync(mkdtempSync(join(parent, 'run-')))
    for (const temp of ['/tmp', tmpdir()]) {
      assert(!this.root.startsWith(`${realpathSync(temp)}/`), `HOME must be outside ${temp}, where the sandbox allows every write`)
    }
    this.home = join(this.root, 'home')
    this.dshHome = join(this.home, '.dsh')
    writeFiles(this.home, { '.gitconfig': GIT_CONFIG })
    this.env = {
      PATH: [join(HOSTS, 'toolchain/node_modules/.bin'), process.env.PATH].join(delimiter),
      HOME: this.home,
      DSH_HOME: this.dshHome,
      GIT_CONFIG_NOSYSTEM: '1',
      GIT_CEILING_DIRECTORIES: this.root,
      LANG: 'C.UTF-8',
    }
  }

  /** Runs git in `cwd` and gives its trimmed output. */
  git(cwd, ...args) {
    return execFileSync('git', args, { cwd, env: this.env, encoding: 'utf8', stdio: 'pipe' }).trimEnd()
  }

  /** Runs the CLI with `--json` in `cwd`, as another process on the same home, and gives what it prints. */
  cli(cwd, ...args) {
    const { stdout, stderr } = spawnSync(BINARY, ['--json', ...args], { cwd, env: this.env, encoding: 'utf8' })
    assert(stdout, stderr)
    return JSON.parse(stdout)
  }

  /** Makes a repository with one commit on `main`, and gives its path. */
  repo(name = 'project', files = { 'README.md': '# Project\n' }) {
    const path = join(this.root, name)
    writeFiles(path, files)
    this.git(path, 'init', '--quiet')
    this.git(path, 'add', '.')
    this.git(path, 'commit', '--quiet', '-m', 'Start the project')
    return path
  }

  remove() {
    rmSync(this.root, { recursive: true, force: true, maxRetries: 5 })
  }
}
