// The types of the core's answers. docs/views.md says what each field means.

/**
 * @typedef {Record<string, number>} Amounts
 * @typedef {{used: Amounts, reserved: Amounts, pending: Amounts}} Use
 * @typedef {Use & {pods: number, waitingPods: number}} PodsAndUse
 * @typedef {{capacity: Amounts, used: Amounts, reserved: Amounts, foreign: Amounts, static: Amounts,
 *   free: Amounts}} Room
 *
 * @typedef {Use & Room & {partition: string, shimConnected: boolean, dryRun: boolean, configProblem?: string,
 *   nodes: number, applications: number, pods: Record<string, number>, victims: number, resources: string[]}} Overview
 * @typedef {{time: number, capacity: number, allocated: number, foreign: number, pending: number}} UsagePoint
 * @typedef {{id: string, title: string, message?: string, pods: number, applications: number, request: Amounts,
 *   oldest?: number}} Cause
 * @typedef {PodsAndUse & {name: string}} Holder
 * @typedef {PodsAndUse & {name: string, depth: number, leaf: boolean, dynamic: boolean, draining: boolean,
 *   applications: number, maxApplications?: number, guaranteed: Amounts, max: Amounts}} Queue
 *
 * @typedef {Room & {name: string, state: string, pods: number}} ClusterNode
 * @typedef {{labels: Record<string, string>, taints: {key: string, value?: string, effect: string}[]}} NodeDetails
 * @typedef {{names: string[], loads: (number | null)[], cordoned: number[]}} NodeMap
 *
 * @typedef {PodsAndUse & {id: string, run?: number, name: string, state: string, namespace?: string, queue?: string,
 *   user?: string, submitted?: number, started?: number, finished?: number, message?: string}} Application
 * @typedef {{name: string, min: number, max?: number, placed: number, waiting: number, slots: number,
 *   finished: number}} Group
 * @typedef {{id: string, state: string, started?: number, domain?: string, message?: string, groups: Group[]}} Gang
 * @typedef {{peak: Amounts, timeline: {time: number, state: string}[], gangs: Gang[]}} ApplicationDetails
 *
 * @typedef {{id: string, name: string, namespace?: string, kind: string, state: string, application?: string,
 *   queue?: string, node?: string, gang?: string, group?: string, priority: number, created?: number,
 *   request: Amounts, message?: string}} Pod
 * @typedef {{id: string, pod: string, namespace?: string, application?: string, from?: string, to?: string,
 *   reason?: string, message?: string, state: string, started?: number, finished?: number,
 *   phases: {time: number, phase?: string, message?: string}[]}} Migration
 * @typedef {{id: number, time: number, type: string, change?: string, detail?: string, namespace?: string,
 *   pod?: string, application?: string, node?: string, queue?: string, user?: string, message?: string,
 *   amounts: Amounts}} HistoryEvent
 * @typedef {{items: HistoryEvent[], newest?: number, older?: number}} Events
 */

/**
 * @template T
 * @typedef {{total: number, offset: number, items: T[]}} Paged
 */

/**
 * @typedef {{overview: Overview, usage: {points: UsagePoint[]}, causes: Paged<Cause>, holders: Paged<Holder>,
 *   queues: Paged<Queue>, nodes: Paged<ClusterNode>, "node-map": NodeMap, node: ClusterNode & NodeDetails,
 *   applications: Paged<Application>, application: Application & ApplicationDetails, pods: Paged<Pod>,
 *   migrations: Paged<Migration>, events: Events}} Views
 * @typedef {{instance: string, items: {name: string}[]}} Partitions
 */

export {};
