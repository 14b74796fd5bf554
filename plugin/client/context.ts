// What every part of the open card may use.
import { type Context, createContext, useContext } from 'react'
import type { Api, Overview } from './api.js'
import type { Strings } from './strings/en.js'

export interface CardState {
  api: Api
  t: Strings
  overview: Overview
  /** Differs after any change of the settings or credentials, so that an older result can be told from a current one. */
  revision: string
  /** Reads the overview again. `saved` says that a save has just been made. */
  refresh: (saved?: boolean) => Promise<void>
}

export const CardContext = createContext<CardState | undefined>(undefined)

export function useProvided<Value>(context: Context<Value | undefined>): Value {
  const value = useContext(context)
  if (!value) throw new Error('this component belongs inside the card')
  return value
}

export const useCard = (): CardState => useProvided(CardContext)
