// Messages on a stream socket, each behind its length.
#pragma once

#include <functional>

namespace google::protobuf {
class MessageLite;
} // namespace google::protobuf

namespace stepwell {

/// The descriptor on which an engine finds its socket.
inline constexpr int engineSocket = 3;
/// An engine that faults cannot answer. It prints a last line of this and the site, "libX.so+0x12".
inline constexpr char faultSitePrefix[] = "at ";

/// Both block, and return false if the peer is gone or `giveUp`, asked every few milliseconds,
/// says so.
bool sendMessage(int socket, const google::protobuf::MessageLite &message,
                 const std::function<bool()> &giveUp = {});
bool receiveMessage(int socket, google::protobuf::MessageLite &message,
                    const std::function<bool()> &giveUp = {});

} // namespace stepwell
