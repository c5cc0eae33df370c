// Streams, sockets and database objects that a method opens, and the paths on which it leaves them open.
//
// These traits in `rules/models/` describe the libraries. The program's own helpers are read.
//
//     opens-stream, opens-database-resource, opens-cursor    the result, or the new object, has to be closed
//     closed-with-receiver    closing the receiver closes the result too
//     makes-connection        the streams of the result are the caller's to close
//     cursor                  a class of results that the next query closes
//     runs-by-itself          a class of tasks, which take over the resources that they are made from
//     closes.N                see `summary.hpp`; `arranges-closing.N` leaves it to somebody else
//     wraps.N                 closing the result closes the operand, as for any `AutoCloseable` made from it
//     lends.N                 whoever keeps the result needs the operand open
//     borrows.N               the operand is used, and is neither closed nor kept
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <jscan/facts.hpp>
#include <jscan/ir.hpp>

namespace jscan {

enum class ResourceKind : std::uint8_t {
  kNone,
  kStream,     ///< It holds a file or a socket.
  kDatabase,   ///< A connection or a statement.
  kCursor,     ///< A result set, which the next query of its statement closes.
  kAnnotated,  ///< An annotation asks for it to be closed.
};

/// What a method does with one resource, on any path, under all the names and wrappers that it gets.
struct ResourceUses {
  /// Follows `resource` through the method and the helpers that it is passed to.
  ResourceUses(ir::Value resource, const Facts& facts);

  std::vector<ir::Value> holders;  ///< Itself first. Closing any of them closes it.
  std::vector<ir::Node> closings;
  std::vector<ir::Node> returns;    ///< Of a holder.
  std::vector<ir::Node> handovers;  ///< After these, other code may close it or need it open.
  bool is_complete = true;          ///< False if there was too much to follow.
};

/// Which calls open a resource. Use it through `facts.get`.
class Openers {
 public:
  explicit Openers(const Facts& facts);

  /// The callee is modelled, annotated, or a method of the inputs that returns what it opens and keeps no hold of it.
  ResourceKind opened_by(ir::Call call) const;
  /// Do only some implementations of its callee open one, or does the callee return a kept one on another path?
  bool is_guess(ir::Call call) const;

 private:
  struct Returned {
    ResourceKind kind = ResourceKind::kNone;
    bool is_guess = false;
  };

  Returned returned_by(const ir::Graph& graph, const Facts& facts) const;

  std::vector<Returned> returned_;  ///< By the method's index.
};

/// The object that `call` makes or returns.
ir::Value resource_of(ir::Call call);
/// Is this operand of `method` annotated `@WillClose`?
bool promises_to_close(const Method& method, std::size_t operand);

struct Leak {
  /// From the most to the least likely.
  enum class Path : std::uint8_t {
    kNormal,
    kException,          ///< One that a callee declares or that the method throws, never one that is merely possible.
    kUnlikelyException,  ///< One that `failure.hpp` doubts, or from making its wrapper or closing something else.
  };

  ir::Node opening;  ///< A call or a parameter.
  ir::Value resource;
  ResourceKind kind;
  Path path;
  ir::Node exit;  ///< Where the method ends, or opens the next in its place.
};

/// Is `exit` a `throw` that follows `opening` while no call fails?
bool is_own_throw(ir::Node exit, ir::Node opening);

/// At most one for each opening, on its most likely path, and at an own `throw` if there is one.
std::vector<Leak> find_leaks(const ir::Graph& graph, const Facts& facts);

}  // namespace jscan
