/** @import {HistoryEvent} from "../answers.js" */

// By detail, or by type where there is none. An entry with the change after it comes first.
const TITLES = new Map([
  ["request", "Pod waits"],
  ["app remove", "Application left its queue"],
  ["node add", "Node added"],
  ["queue add", "Queue created"],
  ["queue remove", "Queue removed"],
  ["partition", "Partition created"],
  ["gap", "Events are missing"],
  ["REQUEST_CANCEL", "Pod gone"],
  ["APP_ALLOC", "Pod placed"],
  ["APP_REQUEST", "Pod submitted"],
  ["APP_REJECT", "Application rejected"],
  ["APP_NEW", "Application submitted"],
  ["APP_CANNOTRUN_QUEUE", "Held by the queue's limit"],
  ["APP_RUNNABLE_QUEUE", "Cleared by the queue's limit"],
  ["APP_CANNOTRUN_QUOTA", "Held by the user's limit"],
  ["APP_RUNNABLE_QUOTA", "Cleared by the user's limit"],
  ["NODE_DECOMISSION", "Node removed"],
  ["NODE_SCHEDULABLE", "Schedulability set"],
  ["NODE_ALLOC add", "Room taken"],
  ["NODE_ALLOC remove", "Room freed"],
  ["NODE_RESERVATION add", "Room reserved"],
  ["NODE_RESERVATION remove", "Reservation ended"],
  ["QUEUE_DYNAMIC add", "Queue created"],
  ["QUEUE_DYNAMIC remove", "Queue removed"],
  ["QUEUE_APP add", "Application joined"],
  ["QUEUE_APP remove", "Application left"],
  ["ALLOC_CANCEL", "Pod released"],
  ["ALLOC_PREEMPT add", "Chosen as a victim"],
  ["ALLOC_PREEMPT", "Pod preempted"],
  ["UG_USER_RESOURCE add", "User's use rose"],
  ["UG_USER_RESOURCE remove", "User's use fell"],
  ["UG_GROUP_RESOURCE add", "Group's use rose"],
  ["UG_GROUP_RESOURCE remove", "Group's use fell"],
]);

/** @param {HistoryEvent} event */
export function titleOf({ type, change, detail }) {
  if (detail === "ALLOC_PREEMPT" && type === "request" && change === "remove") return "Spared after all";
  const name = detail ?? type;
  const spelled = name.replace(/^APP_/, "APPLICATION_").replace(/^UG_/, "").replaceAll("_", " ").toLowerCase();
  return TITLES.get(`${name} ${change}`) ?? TITLES.get(name) ?? spelled[0].toUpperCase() + spelled.slice(1);
}
