// An OAuth server with the device grant, inside the test's proxy. It follows the Matrix spec, and hands out tokens of
// its own that it swaps for a real one on the way to the homeserver.
import { unique, User } from './matrix.mjs'

const DEVICE_GRANT = 'urn:ietf:params:oauth:grant-type:device_code'

/** With `strict`, a refresh token is spent at once. Otherwise, as in MAS, once its successor's access token is used. */
export function startOAuth(proxy, { strict = false } = {}) {
  const [grants, access, refresh] = [[], new Map(), new Map()]
  const refusal = (error) => ({ status: 400, body: { error } })

  function issue(session, replaces) {
    const [access_token, refresh_token] = [unique('access'), unique('refresh')]
    for (const [token, entry] of access) if (entry.session === session) access.delete(token)
    access.set(access_token, { session, replaces })
    refresh.set(refresh_token, session)
    if (strict) refresh.delete(replaces)
    oauth.secrets.push(access_token, refresh_token)
    return { body: { access_token, refresh_token, token_type: 'Bearer', expires_in: 300 } }
  }

  const routes = {
    '/_matrix/client/v1/auth_metadata'() {
      const names = ['registration', 'device_authorization', 'token', 'revocation']
      return { body: Object.fromEntries(names.map((name) => [`${name}_endpoint`, `${proxy.url}/oauth/${name}`])) }
    },
    '/oauth/registration'(_, body) {
      const { client_uri, grant_types, token_endpoint_auth_method, redirect_uris, response_types } = JSON.parse(body)
      // Tuwunel wants these of every client, also of one that uses only the device grant.
      const hasCodeGrant =
        grant_types.includes('authorization_code') &&
        response_types?.includes('code') &&
        redirect_uris?.length > 0 &&
        redirect_uris.every((uri) => new URL(uri).origin === new URL(client_uri).origin)
      const valid =
        client_uri.startsWith('https://') &&
        [DEVICE_GRANT, 'refresh_token'].every((grant) => grant_types.includes(grant)) &&
        token_endpoint_auth_method === 'none' &&
        hasCodeGrant
      return valid ? { status: 201, body: { client_id: 'client' } } : refusal('invalid_client_metadata')
    },
    '/oauth/device_authorization'(form) {
      const deviceId = form.get('scope').match(/^urn:matrix:client:api:\* urn:matrix:client:device:(\w+)$/)?.[1]
      if (!deviceId || form.get('client_id') !== 'client') return refusal('invalid_scope')
      const grant = {
        device_code: unique('device'),
        user_code: unique('CODE').toUpperCase(),
        deviceId,
        error: 'authorization_pending',
      }
      grants.push(grant)
      const { device_code, user_code } = grant
      return { body: { device_code, user_code, verification_uri: `${proxy.url}/link`, expires_in: 1200, interval: 1 } }
    },
    '/oauth/token'(form) {
      if (form.get('grant_type') === DEVICE_GRANT) {
        const grant = grants.find(({ device_code }) => device_code === form.get('device_code'))
        return grant.error ? refusal(grant.error) : issue(grant.session)
      }
      const session = refresh.get(form.get('refresh_token'))
      return session ? issue(session, form.get('refresh_token')) : refusal('invalid_grant')
    },
    async '/oauth/revocation'(form) {
      const session = refresh.get(form.get('token'))
      // A client that missed the answer asks again, and RFC 7009 has that succeed.
      refresh.delete(form.get('token'))
      await session?.request('POST', '/logout', {})
      return { body: '' }
    },
  }

  const oauth = {
    secrets: [],
    /** Awaited after the server has acted on a refresh, and before its answer leaves. */
    onRefresh: undefined,
    /** The person enters the code in a browser that is signed in as `user`. */
    async approve(code, user) {
      const grant = grants.find(({ user_code }) => user_code === code)
      const login = { type: 'm.login.password', user: user.userId, password: user.password, device_id: grant.deviceId }
      const { access_token: token } = await new User(user.url).request('POST', '/login', login)
      Object.assign(grant, { session: Object.assign(new User(user.url), { token }), error: undefined })
    },
    end: (code, error) => (grants.find(({ user_code }) => user_code === code).error = error),
    expire() {
      access.clear()
      proxy.dropOpen()
    },
  }

  proxy.hook = async (exchange) => {
    const [route, form] = [routes[exchange.path], new URLSearchParams(String(exchange.body))]
    if (route) {
      const answer = await route(form, exchange.body)
      if (form.has('refresh_token')) await oauth.onRefresh?.(exchange)
      return exchange.respond(answer)
    }
    const token = exchange.headers.authorization?.slice('Bearer '.length)
    if (!token?.startsWith('access-')) return
    if (!access.has(token)) return exchange.respond({ status: 401, body: { errcode: 'M_UNKNOWN_TOKEN' } })
    refresh.delete(access.get(token).replaces)
    exchange.headers.authorization = `Bearer ${access.get(token).session.token}`
  }
  return oauth
}
