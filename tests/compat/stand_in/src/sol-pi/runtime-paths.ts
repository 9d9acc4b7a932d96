export function rootOf({ sessionManager }: any) {
  if (!sessionManager.getSessionDir()) throw new Error("A persistent session is needed");
  return `${sessionManager.getSessionDir()}/sol-pi/${sessionManager.getSessionId()}`;
}

export const hasRoot = ({ sessionManager }: any) => Boolean(sessionManager.getSessionDir());
