import { createContext, type ReactElement, useContext } from 'react'
import type { Host } from './host/host'
import type { Translate } from './locale/en'
import type { Call } from './model/api'

/** What rows and dialogs act through. */
export interface App {
  host: Host
  call: Call
  t: Translate
  /** Shows a dialog in place of any other; `null` closes it. */
  show(dialog: ReactElement | null): void
  toast(text: string): void
  /** Runs an action that has no dialog of its own, and shows its failure. */
  run(action: () => Promise<unknown>): void
  setFolded(key: string, folded: boolean): void
}

export const AppContext = createContext<App>(undefined as never)
export const useApp = (): App => useContext(AppContext)
