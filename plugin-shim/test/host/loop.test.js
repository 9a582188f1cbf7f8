import { test } from 'node:test'
import { Host, VERSIONS } from '../harness/host.js'
import { assertLoopWorks } from '../harness/loop.js'

for (const version of VERSIONS) {
  test(`${version}: three children edit, two land, one conflict is resolved, all is cleaned up`, async (t) => {
    await assertLoopWorks(await Host.install(t, { version }))
  })
}
