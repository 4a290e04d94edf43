/** @import {Page} from "./scene.js" */
import { applicationPage } from "./pages/application.js";
import { applicationsPage } from "./pages/applications.js";
import { dryRunPage } from "./pages/dry_run.js";
import { eventsPage } from "./pages/events.js";
import { migrationsPage } from "./pages/migrations.js";
import { nodePage } from "./pages/node.js";
import { nodesPage } from "./pages/nodes.js";
import { overviewPage } from "./pages/overview.js";
import { podsPage } from "./pages/pods.js";
import { queuesPage } from "./pages/queues.js";

/**
 * In the order of the menu. A page that is `below` another is not in it.
 * @type {{name: string, title: string, draw: Page, below?: string, dryRunOnly?: boolean}[]}
 */
export const PAGES = [
  { name: "overview", title: "Overview", draw: overviewPage },
  { name: "queues", title: "Queues", draw: queuesPage },
  { name: "nodes", title: "Nodes", draw: nodesPage },
  { name: "node", title: "Node", draw: nodePage, below: "nodes" },
  { name: "applications", title: "Applications", draw: applicationsPage },
  { name: "application", title: "Application", draw: applicationPage, below: "applications" },
  { name: "pods", title: "Pods", draw: podsPage },
  { name: "migrations", title: "Migrations", draw: migrationsPage },
  { name: "events", title: "Events", draw: eventsPage },
  { name: "dry-run", title: "Dry run", draw: dryRunPage, dryRunOnly: true },
];

/** @param {string} name */
export const findPage = (name) => PAGES.find((page) => page.name === name);
