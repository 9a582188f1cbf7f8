import { realpathSync } from 'node:fs'
import { relative, resolve, sep } from 'node:path'

/** @param {string} path */
function withoutLinks(path) {
  try {
    return realpathSync.native(path)
  } catch {
    return resolve(path)
  }
}

/** Whether `path` is `folder` or lies under it, once links are resolved. @param {string} path @param {string} folder */
export const isWithin = (path, folder) => relative(withoutLinks(folder), withoutLinks(path)).split(sep)[0] !== '..'
