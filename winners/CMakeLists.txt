# The exports in this folder become lib/fftune/shipped.db, which every plan consults.
file(GLOB exports CONFIGURE_DEPENDS *.json)
set(merged ${CMAKE_CURRENT_BINARY_DIR}/merged.db)
set(fftune ${CMAKE_COMMAND} -E env FFTUNE_DB=${merged} FFTUNE_SYSTEM_DB= FFTUNE_SHIPPED=0
  $<TARGET_FILE:fftune_cli>)
add_custom_command(OUTPUT ${FFTUNE_PRIVATE_DIRECTORY}/shipped.db
  COMMAND ${CMAKE_COMMAND} -E rm -f ${merged}
  COMMAND ${fftune} db import ${exports}
  COMMAND ${fftune} db snapshot ${FFTUNE_PRIVATE_DIRECTORY}/shipped.db
  DEPENDS fftune_cli ${exports}
  VERBATIM)
add_custom_target(fftune_winners ALL DEPENDS ${FFTUNE_PRIVATE_DIRECTORY}/shipped.db)
