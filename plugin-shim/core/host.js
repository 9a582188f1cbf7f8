// Everything that differs between dsh 0.1.0-rc.6 and 0.2. Each function tests for a feature, never for a version.

/** @import { Agent, Context, Session } from './host-types.js' */

/** From 0.2 on, an agent can move away from the directory it started in. @param {Context} ctx @param {Session} session @returns {string} */
export const workingDirectory = (ctx, session) => ctx.get('workingDirectory')?.get(session) ?? session.header.cwd

/** @param {Session} session */
export const sessionEvents = (session) => session.snapshotEvents?.() ?? session.events
