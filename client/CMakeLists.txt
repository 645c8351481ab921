fftune_headers(client)
add_subdirectory(cli)
