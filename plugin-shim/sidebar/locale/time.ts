import type { Translate } from './en'

const MINUTES_IN = [
  ['time.years', 525_600],
  ['time.months', 43_200],
  ['time.days', 1440],
  ['time.hours', 60],
  ['time.minutes', 1],
] as const

export function relativeTime(t: Translate, agoMs: number): string {
  const minutes = agoMs / 60_000
  const unit = MINUTES_IN.find(([, size]) => minutes >= size)
  return unit ? t(unit[0], { n: Math.floor(minutes / unit[1]) }) : t('time.now')
}
