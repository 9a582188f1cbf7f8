import { StateDot } from '@deepseek-ai/dsh-client-ui-primitives'
import { type App, useApp } from '../app'
import { RenameSession } from '../dialogs/RenameSession'
import type { Mark, Session } from '../host/host'
import { icons } from '../icons'
import { relativeTime } from '../locale/time'
import { baseName, type Place } from '../model/groups'
import type { Action, RowView, Surroundings } from './view'

export function SessionMark({ mark }: { mark: Mark }) {
  const { t } = useApp()
  return (
    <span className="dwt-mark" data-mark={mark} role="img" aria-label={t(`mark.${mark}`)}>
      {mark === 'unseen' ? <icons.check size={14} /> : <StateDot state={mark === 'running' ? 'ongoing' : 'warning'} />}
    </span>
  )
}

const Initial = ({ of }: { of: string }) => <span className="dwt-initial">{Array.from(of)[0]}</span>

function sessionMenu(session: Session, place: Place | undefined, { t, host, call, run, show }: App): Action[] {
  const fork = (mode: 'focus' | 'full') => () =>
    run(async () => {
      const title = t('fork.title', { title: session.title })
      const forked = await call('session-fork', { sourceSessionId: session.id, mode, title, repoPath: place?.project?.workspace })
      host.openSession(forked.session_id)
      if (forked.problems.length > 0) throw new Error(forked.problems.join('\n'))
    })
  return [
    { label: t('rename'), icon: icons.edit, run: () => show(<RenameSession session={session} />) },
    { label: t('fork.focus'), icon: icons.focus, run: fork('focus') },
    { label: t('fork.full'), icon: icons.branch, run: fork('full') },
    { label: t('session.archive'), icon: icons.archive, run: () => run(() => host.navigation.archiveSession(session.id)) },
  ]
}

export function sessionView(session: Session, place: Place | undefined, { app, now, sessions, forks, tails, snippets }: Surroundings): RowView {
  const { t } = app
  const { id, mark, blank } = session
  const label = blank ? t('session.new') : session.title
  const icon = mark && <SessionMark mark={mark} />
  const view = { icon, railIcon: icon ?? <Initial of={label} />, label, selected: session.current, activate: () => app.host.openSession(id) }
  if (blank) return view

  const source = forks?.[id]?.source
  const forkedFrom = source && t('fork.of', { title: sessions.find((each) => each.id === source)?.title ?? source })
  const snippet = snippets.get(id)
  return {
    ...view,
    tooltip: [mark && t(`mark.${mark}`), forkedFrom, session.cwd !== place?.path && session.cwd],
    beside: forkedFrom && <span className="dwt-hint" role="img" aria-label={forkedFrom}><icons.branch size={12} /></span>,
    trailing: <time dateTime={new Date(session.updatedAt).toISOString()}>{relativeTime(t, now - session.updatedAt)}</time>,
    below: snippet ? <span className="dwt-aside">{snippet}</span> : <span className="dwt-tail"><bdi>{tails[id]}</bdi></span>,
    menu: sessionMenu(session, place, app),
  }
}

export function archivedView(session: Session, { app: { t, host, run }, now }: Surroundings): RowView {
  const { navigation } = host
  const bringBack: Action | undefined = navigation.unarchiveSession && {
    label: t('session.unarchive'),
    icon: icons.restore,
    run: () => run(async () => navigation.unarchiveSession?.(session.id)),
  }
  return {
    icon: <icons.archive size={16} />,
    label: session.title,
    tooltip: [session.cwd, !bringBack && t('session.staysArchived')],
    trailing: relativeTime(t, now - session.updatedAt),
    below: <span className="dwt-aside">{baseName(session.cwd ?? '')}</span>,
    button: bringBack,
    menu: bringBack && [bringBack],
  }
}
