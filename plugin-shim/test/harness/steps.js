// Steps that many scripts share.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'

/** The first group of `pattern` in a tool's text. */
export function pick(text, pattern) {
  assert.match(text, pattern)
  return text.match(pattern)[1]
}

export const worktreeIdIn = (text) => pick(text, /worktree_id:? ([\w-]+)/)
export const jobIdIn = (text) => pick(text, /\b(job-\w+)/)

/** Calls subagent_in_worktree, and gives the child with the promise of the parent's result. */
export async function delegate(host, parent, args) {
  const prompt = `Assignment ${crypto.randomUUID()}`
  const result = parent.call('subagent_in_worktree', { prompt, ...args })
  const refused = result.then((text) => (text.startsWith('Error') ? assert.fail(text) : new Promise(() => {})))
  return { child: await Promise.race([host.model.agentAsked(prompt), refused]), result }
}

/** Has a child run `command` and end, and gives the parent's result. */
export async function delegateCommand(host, parent, args, command) {
  const { child, result } = await delegate(host, parent, args)
  assert.doesNotMatch(await child.bash(command), /exit code/)
  await child.say('Done.')
  return result
}

/** The daemons that the host is running. */
export function daemonPids(host) {
  return execFileSync('ps', ['-A', '-o', 'pid=,ppid=,args='], { encoding: 'utf8' })
    .split('\n')
    .map((line) => line.trim().split(/\s+/))
    .filter(([, parent, ...args]) => Number(parent) === host.pid && args.at(-1) === 'serve')
    .map(([pid]) => Number(pid))
}

export function isRunning(pid) {
  try {
    return process.kill(pid, 0)
  } catch {
    return false
  }
}

export const integrationBranch = (host, repo) => pick(host.git(repo, 'branch', '--format=%(refname:short)'), /^(dsh-wt\/integration\/.*)$/m)
