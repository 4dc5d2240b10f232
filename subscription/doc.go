// Package subscription records whom each client has chosen to hear about,
// wherever they are: party members, a spectated player, a guild.
//
//   - Follow one key: [Graph.Subscribe], [Graph.Unsubscribe].
//   - Form a party: [Graph.Pair], [Graph.Group].
//   - Leave a party but keep one's spectators: [Graph.LeaveGroup].
//   - Leave the world, and learn whom to tell: [Graph.Remove].
//   - Read the links: [Graph.Follows], [Graph.AppendFollowed],
//     [Graph.AppendWatchers], [Graph.AppendGroup].
//   - Merge them with who is near, keeping the reason for each: [Audience].
//
// Every list is in ascending key order. Keys that are not numbers or strings are
// ordered by the comparison given to [NewFunc].
package subscription
