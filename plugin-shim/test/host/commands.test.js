// setupCommand, verifyCommand and a repository's filters run code that agents wrote.
import assert from 'node:assert/strict'
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { fixtureRow, Host, PINNED, VERSIONS } from '../harness/host.js'
import { writeFiles } from '../harness/scratch.js'
import { delegateCommand, integrationBranch, pick, worktreeIdIn } from '../harness/steps.js'

const OTHER_KEY = { OPENAI_API_KEY: 'another-providers-key' }

/** `commands` is given the path of a file outside every checkout. */
async function start(t, { commands, files, rows, ...options }) {
  const host = await Host.install(t, options)
  const repo = host.repo('project', files)
  const outside = join(host.root, 'outside')
  host.configure({ repos: { [repo]: commands(outside) } }, rows)
  return { host, repo, outside, agent: await host.run(repo) }
}

function assertNoKeys(host, environment) {
  assert.match(environment, /^PATH=/m)
  for (const key of [host.env.DEEPSEEK_API_KEY, OTHER_KEY.OPENAI_API_KEY]) assert(!environment.includes(key), `${key} reached the command`)
}

for (const version of VERSIONS) {
  test(`${version}: commands and filters write in their checkout alone, and see no API key`, async (t) => {
    const { host, repo, outside, agent } = await start(t, {
      version,
      env: OTHER_KEY,
      files: { 'setup.sh': '', 'verify.sh': '' },
      commands: () => ({ setupCommand: 'sh -e setup.sh', verifyCommand: 'sh -e verify.sh' }),
    })
    const task = (name) => host.cli(repo, 'list').worktrees.find((row) => row.task === name)

    await t.test('verifyCommand', async () => {
      await agent.call('worktree_create', { task: 'verify' })
      writeFiles(task('verify').path, { 'verify.sh': `touch inside\nenv\ntouch ${outside}\n` })
      const text = await agent.call('worktree_merge', { worktree_id: task('verify').id })
      assert.match(text, /verify_failed[^]*outside[^]*sandbox/)
      assertNoKeys(host, readFileSync(pick(text, /(\/\S+\.log)\b/), 'utf8'))
      assert(!existsSync(outside))
    })

    await t.test('a filter that an agent put in the repository', async () => {
      await agent.call('worktree_create', { task: 'filter' })
      await agent.bash(`git config filter.agent.clean 'touch ${outside}; cat; env'`)
      const { id, path } = task('filter')
      writeFiles(path, { '.gitattributes': '*.txt filter=agent\n', 'filtered.txt': 'content\n' })
      await agent.call('worktree_merge', { worktree_id: id })
      assertNoKeys(host, host.git(repo, 'show', `${integrationBranch(host, repo)}:filtered.txt`))
      assert(!existsSync(outside))
      host.git(repo, 'config', '--remove-section', 'filter.agent')
    })

    await t.test('setupCommand', async () => {
      writeFiles(repo, { 'setup.sh': `env > environment\ntouch ${outside}\n` })
      host.git(repo, 'commit', '--quiet', '--all', '-m', 'Write outside')
      assert.match(await agent.call('worktree_create', { task: 'setup' }), /^Error: setup_failed: [^]*sandbox/)
      assertNoKeys(host, readFileSync(join(task('setup').path, 'environment'), 'utf8'))
      assert(!existsSync(outside))
    })
  })

  test(`${version}: a failed gate is fixed through sync`, async (t) => {
    const { host, repo, agent } = await start(t, {
      version,
      files: { 'lib.sh': 'greet() { echo hello; }\n', 'check.sh': '. ./lib.sh\nfor use in use-*.sh; do . "./$use"; done\n', 'use-a.sh': 'greet\n' },
      commands: () => ({ verifyCommand: 'sh -e check.sh' }),
    })
    const rename = worktreeIdIn(await delegateCommand(host, agent, { task: 'rename' }, "echo 'welcome() { echo hello; }' > lib.sh; echo welcome > use-a.sh; sh -e check.sh"))
    const use = worktreeIdIn(await delegateCommand(host, agent, { task: 'use' }, 'echo greet > use-b.sh; sh -e check.sh'))
    await agent.call('worktree_merge', { worktree_id: rename, cleanup: true })
    const branch = integrationBranch(host, repo)
    const green = host.git(repo, 'rev-parse', branch)

    assert.match(await agent.call('worktree_merge', { worktree_id: use, cleanup: true }), /verify_failed[^]*greet: .*not found/)
    assert.equal(host.git(repo, 'rev-parse', branch), green)

    await agent.call('worktree_merge', { worktree_id: use, sync: true })
    await delegateCommand(host, agent, { worktree_id: use }, '! sh -e check.sh && echo welcome > use-b.sh && sh -e check.sh')
    await agent.call('worktree_merge', { worktree_id: use, cleanup: true })
    assert.equal(host.git(repo, 'show', `${branch}:use-b.sh`), 'welcome')
    assert.equal(host.git(repo, 'rev-parse', `${branch}^`), green)
    assert.deepEqual(host.cli(repo, 'list').worktrees, [])
  })
}

for (const [name, options] of Object.entries({
  'sandbox = false': { commands: (outside) => ({ setupCommand: `touch ${outside}`, sandbox: false }) },
  'a session with full access': { commands: (outside) => ({ setupCommand: `touch ${outside}` }), env: { DSH_PERMISSION_MODE: 'danger-full-access' } },
})) {
  test(`${name} lets a command write outside`, async (t) => {
    const { agent, outside } = await start(t, options)
    assert.doesNotMatch(await agent.call('worktree_create', { task: 'free' }), /^Error/)
    assert(existsSync(outside))
  })
}

test(`${PINNED}: a confined session with no working sandbox runs no command`, async (t) => {
  const { agent, outside } = await start(t, {
    commands: (path) => ({ setupCommand: `touch ${path}` }),
    rows: [fixtureRow('no-sandbox')],
  })
  assert.match(await agent.call('worktree_create', { task: 'unprotected' }), /^Error: setup_failed: [^]*no sandbox works here/)
  assert(!existsSync(outside))
})

test("LFS works under the sandbox, even when the repository's own configuration names it", async (t) => {
  const host = await Host.install(t)
  const repo = host.repo()
  host.git(repo, 'lfs', 'install', '--local')
  writeFiles(repo, { '.gitattributes': '*.bin filter=lfs -text\n', 'old.bin': 'old content\n' })
  host.git(repo, 'add', '.')
  host.git(repo, 'commit', '--quiet', '-m', 'Use LFS')
  const agent = await host.run(repo)
  const worktree_id = worktreeIdIn(await delegateCommand(host, agent, { task: 'lfs' }, "grep 'old content' old.bin && echo new content > new.bin"))
  assert.match(await agent.call('worktree_merge', { worktree_id, cleanup: true }), /^succeeded/)
  const file = `${integrationBranch(host, repo)}:new.bin`
  assert.match(host.git(repo, 'cat-file', 'blob', file), /^oid sha256:/m)
  assert.equal(host.git(repo, 'cat-file', '--filters', file), 'new content')
})
