fftune_headers(client)
add_library(fftune_client STATIC
  address.cpp
  client.cpp
  http.cpp
  protocol.cpp
  socket.cpp)
target_link_libraries(fftune_client
  PUBLIC fftune_client_headers nlohmann_json::nlohmann_json fmt::fmt Threads::Threads
  PRIVATE Boost::headers OpenSSL::SSL)
# Asio and Beast are slow to optimise, and a request's time goes elsewhere.
set_property(SOURCE client.cpp http.cpp socket.cpp PROPERTY COMPILE_OPTIONS -O0)

add_subdirectory(cli)
