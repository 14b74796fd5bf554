import { alternate, trial } from '../trial.mjs'

const mail = (job) => () => trial('mail', { count: 300, pause: 3, ...job })

export const crosstalk = ({ repeats }) =>
  alternate(repeats, {
    parley: mail({ carrier: 'parley', peers: 2 }),
    crowd: mail({ carrier: 'parley', peers: 200, idle: true }),
    thousands: mail({ carrier: 'parley', peers: 2000, count: 10, idle: true }),
    watch: mail({ carrier: 'watch' }),
    // The sends spread evenly over two of the poll's periods.
    poll: mail({ carrier: 'poll', count: 40, pause: 49 }),
  })
