import type { ReactNode } from 'react'
import type { App } from '../app'
import type { Icon, Session } from '../host/host'
import type { Lineage } from '../model/api'

export interface Action {
  label: string
  icon: Icon
  danger?: boolean
  disabled?: boolean
  run(): void
}

/** One row, in terms that both the wide tree and the collapsed column can draw. */
export interface RowView {
  icon: ReactNode
  /** In the collapsed column, where `icon` would not tell the row from its neighbours. */
  railIcon?: ReactNode
  label: string
  /** Lines below the label in the tooltip. */
  tooltip?: (string | null | undefined | false)[]
  beside?: ReactNode
  trailing?: ReactNode
  below?: ReactNode
  selected?: boolean
  /** What a click does, on a row that does not fold. */
  activate?(): void
  button?: Action
  menu?: Action[]
}

/** What rows need besides their own item. */
export interface Surroundings {
  app: App
  now: number
  sessions: Session[]
  forks?: Lineage['forks']
  tails: Record<string, string>
  snippets: Map<string, string>
  showAll(key: string): void
}
