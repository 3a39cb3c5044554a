// Only what carries a project's own types from one place to another. Any other member is external.
// `[element]` is what iterating gives; it exists here alone.

type Visit<T, R> = (item: T, position: number, all: T[]) => R;

export interface Iterator<T> { "[element]": T; next(): { value: T; done: boolean } }
export interface Iterable<T> { [Symbol.iterator](): Iterator<T> }
export interface IterableIterator<T> extends Iterator<T>, Iterable<T> {}
export interface Generator<T> extends IterableIterator<T> {}
export interface AsyncIterator<T> { "[element]": T; next(): Promise<{ value: T }> }
export interface AsyncIterable<T> { [Symbol.asyncIterator](): AsyncIterator<T> }
export interface AsyncIterableIterator<T> extends AsyncIterator<T>, AsyncIterable<T> {}
export interface AsyncGenerator<T> extends AsyncIterableIterator<T> {}
export interface ArrayLike<T> { [position: number]: T }

export interface Array<T> extends Iterable<T> {
  length: number;
  at(position: number): T;
  pop(): T;
  shift(): T;
  push(...items: T[]): number;
  unshift(...items: T[]): number;
  concat(...items: (T | T[])[]): T[];
  slice(): T[];
  splice(start: number, count?: number, ...items: T[]): T[];
  reverse(): T[];
  toReversed(): T[];
  sort(compare?: (one: T, other: T) => number): T[];
  toSorted(compare?: (one: T, other: T) => number): T[];
  forEach(visit: Visit<T, void>): void;
  map<U>(visit: Visit<T, U>): U[];
  flatMap<U>(visit: Visit<T, U | U[]>): U[];
  flat(): (T extends (infer U)[] ? U : T)[];
  filter<U>(test: (item: T) => item is U): U[];
  filter(test: Visit<T, unknown>): T[];
  find<U>(test: (item: T) => item is U): U;
  find(test: Visit<T, unknown>): T;
  findLast(test: Visit<T, unknown>): T;
  findIndex(test: Visit<T, unknown>): number;
  findLastIndex(test: Visit<T, unknown>): number;
  some(test: Visit<T, unknown>): boolean;
  every(test: Visit<T, unknown>): boolean;
  reduce(step: (sum: T, item: T) => T): T;
  reduce<U>(step: (sum: U, item: T) => unknown, first: U): U;
  reduceRight<U>(step: (sum: U, item: T) => unknown, first: U): U;
  values(): IterableIterator<T>;
  entries(): IterableIterator<[number, T]>;
}
export interface ReadonlyArray<T> extends Array<T> {}
export const Array: {
  new <T>(): T[];
  from<T>(items: Iterable<T>): T[];
  from<T, U>(items: Iterable<T>, visit: Visit<T, U>): U[];
  isArray(value: unknown): value is unknown[];
};

export interface Map<K, V> extends Iterable<[K, V]> {
  get(key: K): V;
  set(key: K, value: V): this;
  forEach(visit: (value: V, key: K) => void): void;
  keys(): IterableIterator<K>;
  values(): IterableIterator<V>;
  entries(): IterableIterator<[K, V]>;
}
export type ReadonlyMap<K, V> = Map<K, V>;
export type WeakMap<K, V> = Map<K, V>;
export const Map: new <K, V>(entries?: Iterable<[K, V]>) => Map<K, V>;
export const WeakMap: typeof Map;

export interface Set<T> extends Iterable<T> {
  add(item: T): this;
  forEach(visit: (item: T) => void): void;
  keys(): IterableIterator<T>;
  values(): IterableIterator<T>;
}
export type ReadonlySet<T> = Set<T>;
export const Set: new <T>(items?: Iterable<T>) => Set<T>;

export interface WeakRef<T> { deref(): T }
export const WeakRef: new <T>(target: T) => WeakRef<T>;
export const Proxy: new <T>(target: T, handler: unknown) => T;
export function structuredClone<T>(value: T): T;

export interface Promise<T> {
  then<U>(next?: (value: T) => U, failed?: unknown): Promise<Awaited<U>>;
  catch(failed: unknown): Promise<T>;
  finally(last: unknown): Promise<T>;
}
export type PromiseLike<T> = Promise<T>;
export const Promise: {
  new <T>(start: (resolve: (value: T) => void) => void): Promise<T>;
  resolve<T>(value: T): Promise<Awaited<T>>;
  all<T>(all: T): Promise<{ [K in keyof T]: Awaited<T[K]> }>;
  race<T>(all: Iterable<T>): Promise<Awaited<T>>;
};

export const Object: {
  assign<T, A = never, B = never, C = never>(target: T, a?: A, b?: B, c?: C): T & A & B & C;
  create<T>(prototype: T): T;
  freeze<T>(value: T): T;
  seal<T>(value: T): T;
  values<T>(object: { [key: string]: T }): T[];
  entries<T>(object: { [key: string]: T }): [string, T][];
};

// A project may add to these.
export const window: Window;
export const process: { env: NodeJS.ProcessEnv };

// The binder works these three out itself.
export type Awaited<T> = T;
export type Pick<T, K> = T;
export type Omit<T, K> = T;

export type Partial<T> = T;
export type Required<T> = T;
export type Readonly<T> = T;
export type NonNullable<T> = T;
export type NoInfer<T> = T;
export type ThisType<T> = never;
export type Record<K, V> = { [Key in K]: V };
export type Exclude<T, U> = T extends U ? never : T;
export type Extract<T, U> = T extends U ? T : never;
export type ReturnType<F> = F extends () => infer R ? R : never;
export type Parameters<F> = F extends (...all: infer P) => unknown ? P : never;
export type InstanceType<C> = C extends new () => infer R ? R : never;
export type ConstructorParameters<C> = C extends new (...all: infer P) => unknown ? P : never;

export namespace React {
  type FC<P> = (props: P) => unknown;
  type FunctionComponent<P> = FC<P>;
  type ComponentType<P> = FC<P>;
  type PropsWithChildren<P> = P & { children: unknown };
  type ComponentProps<C> = C extends (props: infer P) => unknown ? P : never;
  type ComponentPropsWithoutRef<C> = ComponentProps<C>;
  type Dispatch<A> = (action: A) => void;
  type SetStateAction<S> = S | ((before: S) => S);
  interface RefObject<T> { current: T }
  type MutableRefObject<T> = RefObject<T>;
  interface Context<T> { Provider: FC<{ value: T }>; Consumer: FC<{ children: (value: T) => unknown }> }
  class Component<P, S> {
    constructor(props: P);
    props: P;
    state: S;
    setState(next: S | ((state: S, props: P) => S)): void;
  }
  class PureComponent<P, S> extends Component<P, S> {}
  function createContext<T>(value: T): Context<T>;
  function useContext<T>(context: Context<T>): T;
  function useState<S>(first?: S | (() => S)): [S, Dispatch<SetStateAction<S>>];
  function useReducer<S, A>(step: (state: S, action: A) => unknown): [S, Dispatch<A>];
  function useRef<T>(first?: T): RefObject<T>;
  function useMemo<T>(make: () => T): T;
  function useCallback<F>(callback: F): F;
  function memo<C>(component: C): C;
  function lazy<C>(load: () => Promise<{ default: C }>): C;
  function forwardRef<T, P>(render: (props: P, ref: RefObject<T>) => unknown): FC<P>;
}
