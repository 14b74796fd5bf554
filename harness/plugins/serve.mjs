// Not a plugin: gives the test plugins one RPC endpoint each, on any release.
export function serve(ctx, channel, endpoint, answer) {
  const result = async (payload) => ({ ok: true, value: await answer(payload) })
  ctx.inject(['connection'], (web) => {
    const { fetch: routes, rpc } = web.connection
    if (!routes) return void rpc.handle(`/${channel}`, (_, payload) => result(payload), { authority: 'loopback' })
    const fetch = async (request) => {
      const { rpcId, payload } = await request.json()
      return Response.json({ type: 'server-response', rpcId, result: await result(payload) })
    }
    const path = `/api/${channel}/${endpoint}`
    web.effect(() => routes.register({ path, methods: ['POST'], requestBody: 'buffered', fetch }))
  })
}
