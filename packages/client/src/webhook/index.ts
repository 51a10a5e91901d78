export { type Notification, readNotification, type WebhookSecrets } from "./read-notification.js";
export { type WebhookReceiver, type WebhookReceiverOptions, webhookReceiver } from "./receiver.js";
