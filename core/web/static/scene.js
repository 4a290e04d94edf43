/** @import {Overview} from "./answers.js" */
/** @import {Reader} from "./api.js" */
/** @import {Content} from "./dom.js" */
/** @import {Route} from "./route.js" */

/**
 * What a page is drawn from.
 * @typedef {object} Scene
 * @property {Route} route
 * @property {Reader} reader
 * @property {Overview} overview
 * @property {string} resource The one that bars and sorting look at.
 * @property {number} now By the core's clock.
 */

/** @typedef {(scene: Scene) => Promise<Content>} Page */

export {};
