// The daemon client against the real binary, for what a host cannot be made to do.
import assert from 'node:assert/strict'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { Daemon } from '../../core/daemon.js'
import { schema } from '../../core/settings.js'
import { BINARY, eventually, Scratch } from '../harness/scratch.js'

function start(t, { protocol = schema.protocol, script } = {}) {
  const scratch = new Scratch()
  Object.assign(process.env, scratch.env)
  const warnings = []
  const binary = script ? join(scratch.root, 'not-the-daemon') : BINARY
  if (script) writeFileSync(binary, `#!/bin/sh\n${script}\n`, { mode: 0o755 })
  const daemon = new Daemon({ binary: () => binary, config: { spares: 0 }, protocol, warn: (text) => warnings.push(text) })
  t.after(async () => {
    await daemon.stop()
    scratch.remove()
  })
  const caller = { session_id: 's1', cwd: scratch.repo() }
  return { daemon, warnings, request: (method, params, signal) => daemon.request(method, { ...params, caller }, signal) }
}

test('a daemon that speaks another protocol is refused', async (t) => {
  const { request } = start(t, { protocol: schema.protocol + 1 })
  await assert.rejects(request('worktree_list'), { code: 'protocol_mismatch', message: /speaks protocol \d+ and this plugin speaks \d+/ })
})

test('a program that never answers is given up on', async (t) => {
  const { request } = start(t, { script: 'cat >/dev/null' })
  t.mock.timers.enable({ apis: ['setTimeout'] })
  const listed = request('worktree_list')
  t.mock.timers.tick(60_000)
  await assert.rejects(listed, { code: 'timeout' })
})

test('a call that is cancelled before it begins is never sent', async (t) => {
  const { request } = start(t)
  await assert.rejects(request('worktree_create', { task: 'a' }, AbortSignal.abort()), { code: 'cancelled' })
  assert.deepEqual((await request('worktree_list')).worktrees, [])
})

test('arguments that the daemon could not parse still get an answer', async (t) => {
  const { request } = start(t)
  await assert.rejects(request('worktree_create', { task: 'x'.repeat(5 << 20) }), { code: 'message_too_large' })
  await assert.rejects(request('worktree_status', { worktree_id: '\ud800' }), { code: 'not_found' })
  await assert.rejects(request('worktree_status', { '\ud800': 1 }), { code: 'invalid_params' })
  await assert.rejects(request('worktree_status', { worktree_id: JSON.parse('['.repeat(200) + ']'.repeat(200)) }), { code: 'invalid_params' })
})

test("a listener's failure is a warning, and the others still hear of the change", async (t) => {
  const { daemon, request, warnings } = start(t)
  let heard = false
  daemon.on('changed', () => Promise.reject(new Error('broken listener')))
  daemon.on('changed', () => (heard = true))
  await request('worktree_create', { task: 'a' })
  await eventually(() => heard && warnings.some((text) => text.includes('broken listener')))
})

test('a stopped daemon is not started again', async (t) => {
  const { daemon, request } = start(t)
  await request('worktree_list')
  await daemon.stop()
  await assert.rejects(request('worktree_list'), { code: 'daemon_stopped' })
})
